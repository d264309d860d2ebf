import { isUnderWay } from '#contract/checks';
import type { Session } from '#contract/session';

/** Sessions that wait for an answer come first, then unread finished sessions, each oldest first. */
export function needingUser(sessions: ReadonlyMap<string, Session>): Session[] {
  const waits = ({ status }: Session): number => Number(status === 'waiting');
  return [...sessions.values()]
    .filter(
      (one) =>
        one.shelf === 'active' &&
        (waits(one) || (one.isUnread && !one.turnId && !isUnderWay(one.check))),
    )
    .sort((a, b) => waits(b) - waits(a) || a.updatedAt - b.updatedAt);
}
