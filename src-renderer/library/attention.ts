import type { Session } from '#contract/session';

/** Those that wait for an answer, and then those with an ending that has not been seen; the oldest first. */
export function needingUser(sessions: ReadonlyMap<string, Session>): Session[] {
  const waits = ({ status }: Session): number => Number(status === 'waiting');
  return [...sessions.values()]
    .filter((one) => one.shelf === 'active' && (waits(one) || (one.isUnread && !one.turnId)))
    .sort((a, b) => waits(b) - waits(a) || a.updatedAt - b.updatedAt);
}
