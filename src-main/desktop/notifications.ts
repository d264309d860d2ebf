import { app, BrowserWindow, Notification } from 'electron';
import type { SessionStatus } from '#contract/session';
import type { Audience } from '../api/audience';
import type { DraftStore } from '../drafts/draft-store';
import type { SettingsFile } from '../settings/settings-file';
import type { Windows } from './windows';

/** There is no entry for a stopped turn, because the user stopped it and already knows. */
const messages: Partial<Record<SessionStatus, string>> = {
  idle: 'The turn has finished.',
  waiting: 'The agent is waiting for you.',
  failed: 'The turn failed.',
  interrupted: 'The turn was interrupted.',
};

export function notifyOfTurns(
  settings: SettingsFile,
  drafts: DraftStore,
  audience: Audience,
  windows: Windows,
): void {
  const inTurn = new Map<string, SessionStatus>();
  /** Keeps each session's notification alive, because a garbage-collected one no longer reports clicks. */
  const shown = new Map<string, Notification>();

  audience.observe((event) => {
    if (event.type !== 'session') return;
    const { id, workspaceId, title, status, turnId } = event.session;
    const before = inTurn.get(id);
    if (turnId) inTurn.set(id, status);
    else inTurn.delete(id);
    if (!before || before === status) return;

    shown.get(id)?.close();
    shown.delete(id);
    const body = messages[status];
    const isWanted = settings.current.notifications && !BrowserWindow.getFocusedWindow();
    if (!body || !isWanted) return;
    // macOS shows no notifications from an unsigned app, so also bounce the Dock icon.
    app.dock?.bounce();
    if (!Notification.isSupported()) return;

    const notification = new Notification({ title, body });
    notification.on('click', () => windows.show(drafts.active({ workspaceId, sessionId: id }).id));
    shown.set(id, notification);
    notification.show();
  });
}
