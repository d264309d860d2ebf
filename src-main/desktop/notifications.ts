import { app, BrowserWindow, Notification, shell } from 'electron';
import { isUnderWay } from '#contract/checks';
import { describeTime } from '#contract/describe-time';
import type { Session, SessionStatus } from '#contract/session';
import type { Audience } from '../api/audience';
import type { SettingsFile } from '../settings/settings-file';
import type { Windows } from './windows';

/** There is no entry for a stopped turn, because the user stopped it and already knows. */
const messages: Partial<Record<SessionStatus, string>> = {
  idle: 'The turn has finished.',
  waiting: 'The agent is waiting for you.',
  failed: 'The turn failed.',
  interrupted: 'The turn was interrupted.',
};

/** Tells the user of a session that needs them, unless Holdfast is in front. A click opens the session. */
export function notifyOfTurns(settings: SettingsFile, audience: Audience, windows: Windows): void {
  /** How each session that has had a turn since the launch last stood. */
  const known = new Map<string, Pick<Session, 'status' | 'turnId' | 'isUnread' | 'check'>>();
  /** Keeps each session's notification alive, because a garbage-collected one no longer reports clicks. */
  const shown = new Map<string, Notification>();

  audience.observe((event) => {
    if (event.type !== 'session') return;
    const { session } = event;
    const { id, title, status, turnId, isUnread, check } = session;
    const before = known.get(id);
    // A turn that a check follows is reported once the check has its result.
    if (!turnId && isUnderWay(check) && before?.turnId && status === 'idle') return;
    if (turnId ?? before) known.set(id, { status, turnId, isUnread, check });
    const hasNews = before?.turnId
      ? before.status !== status
      : before && !before.isUnread && isUnread && !turnId;
    if (!hasNews) return;

    shown.get(id)?.close();
    shown.delete(id);
    const body = before?.turnId
      ? messageFor(session, before.check === 'due')
      : 'This session needs you.';
    if (!body || BrowserWindow.getFocusedWindow()) return;
    if (settings.current.sound) shell.beep();
    if (!settings.current.notifications) return;
    // macOS shows no notifications from an unsigned app, so also bounce the Dock icon.
    app.dock?.bounce();
    if (!Notification.isSupported()) return;

    const notification = new Notification({ title, body });
    notification.on('click', () => windows.showSession(session));
    shown.set(id, notification);
    notification.show();
  });
}

function messageFor({ status, waitsUntil, check }: Session, wasDue: boolean): string | undefined {
  if (status === 'idle' && wasDue && (check === 'passed' || check === 'failed')) {
    return `The turn has finished, and the check ${check}.`;
  }
  if (status !== 'failed' || !waitsUntil) return messages[status];
  return `A usage limit was reached. The turn resumes at ${describeTime(waitsUntil)}.`;
}
