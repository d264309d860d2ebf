import { app, BrowserWindow, Notification } from 'electron';
import type { SessionStatus } from '#contract/session';
import type { Audience } from '../api/audience';
import type { DraftStore } from '../drafts/draft-store';
import type { SettingsFile } from '../settings/settings-file';
import type { Windows } from './windows';

/** A Stop is the user's own doing, and needs no telling. */
const news: Partial<Record<SessionStatus, string>> = {
  idle: 'The turn has finished.',
  waiting: 'The agent is waiting for you.',
  failed: 'The turn failed.',
  interrupted: 'The turn was interrupted.',
};

/** Tells of a turn that finishes or waits while Holdfast is not in front. A click opens it. */
export function notifyOfTurns(
  settings: SettingsFile,
  drafts: DraftStore,
  audience: Audience,
  windows: Windows,
): void {
  const inTurn = new Map<string, SessionStatus>();
  /** One for each session. A notification that nothing refers to loses its click. */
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
    const body = news[status];
    const isWanted = settings.current.notifications && !BrowserWindow.getFocusedWindow();
    if (!body || !isWanted) return;
    // macOS shows no notification of an unsigned app.
    app.dock?.bounce();
    if (!Notification.isSupported()) return;

    const notification = new Notification({ title, body });
    notification.on('click', () => windows.show(drafts.active({ workspaceId, sessionId: id }).id));
    shown.set(id, notification);
    notification.show();
  });
}
