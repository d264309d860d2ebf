import { app, ipcMain, nativeTheme, type BrowserWindow, type WebContents } from 'electron';
import { channels } from '#contract/bridge';
import type { AppEvent } from '#contract/events';
import { messageOf, type Refusal } from '#contract/reply';
import type { Audience, Client } from '../api/audience';
import type { Route } from '../api/router';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import type { DraftStore } from '../drafts/draft-store';
import type { SettingsFile } from '../settings/settings-file';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import { createWindow } from './create-window';
import { showMessage } from './dialogs';
import { pageUrl } from './protocol';
import type { QuitBarrier } from './quit-barrier';

/** A page that crashes as it loads must not be reloaded in a tight loop. */
const reloadGapMs = 1000;

const stranger: Refusal = { ok: false, reason: 'invalid', message: 'This page is not Holdfast.' };

interface WindowParts {
  readonly database: Database;
  readonly settings: SettingsFile;
  readonly workspaces: WorkspaceStore;
  readonly drafts: DraftStore;
  readonly log: Log;
}

/** The open windows, and the way between their pages and main. */
export class Windows {
  readonly #clients = new Map<BrowserWindow, Client>();

  constructor(
    private readonly parts: WindowParts,
    private readonly audience: Audience,
    private readonly barrier: QuitBarrier,
  ) {}

  /** Call it before the first window opens, which takes its colour from the theme. */
  followTheme(): void {
    nativeTheme.themeSource = this.parts.settings.current.theme;
    this.audience.observe((event) => {
      if (event.type === 'setup') nativeTheme.themeSource = event.setup.theme;
    });
  }

  serve(routing: Promise<Route>): void {
    ipcMain.handle(channels.request, ({ sender, senderFrame }, name: unknown, payload: unknown) => {
      const client = this.audience.clients.find(({ id }) => id === sender.id);
      const isOurPage =
        senderFrame === sender.mainFrame && senderFrame.url.split('#')[0] === pageUrl();
      return client && isOurPage ? routing.then((route) => route(client, name, payload)) : stranger;
    });
  }

  /** With no draft named, it shows the last view. */
  open(draftId: string | null): void {
    const window = createWindow(this.parts.database, this.parts.log);
    const contents = window.webContents;
    const client = this.audience.join(contents.id, draftId, eventSender(contents));
    this.#clients.set(window, client);

    let reloadedAt = 0;
    contents.on('render-process-gone', () => {
      client.hasStarted = false;
      this.barrier.forget(client);
      const wait = Math.max(0, reloadedAt + reloadGapMs - Date.now());
      reloadedAt = Date.now() + wait;
      setTimeout(() => contents.isDestroyed() || contents.reload(), wait);
    });

    let closing: Promise<void> | undefined;
    window.on('close', (event) => {
      event.preventDefault();
      closing ??= this.#close(window, client).finally(() => (closing = undefined));
    });
    window.on('session-end', () => void this.barrier.quit({ force: true }));
    window.on('closed', () => {
      this.#clients.delete(window);
      this.audience.leave(client);
      this.barrier.forget(client);
    });
  }

  /** Shows a folder's draft, or with none just brings the app forward. */
  async openLocation(location: string | null): Promise<void> {
    const { workspaces, drafts } = this.parts;
    try {
      const workspace = location === null ? null : await workspaces.openProject(location);
      this.show(workspace && drafts.active({ workspaceId: workspace.id, sessionId: null }).id);
    } catch (error) {
      console.error(messageOf(error));
      this.show(null);
      void showMessage({
        type: 'error',
        message: 'That cannot be opened.',
        detail: messageOf(error),
      });
    }
  }

  show(draftId: string | null): void {
    const [window, client] = this.#front() ?? [];
    if (!window || !client) return this.open(draftId);
    if (draftId && client.hasStarted) client.send({ type: 'open', target: { draftId } });
    else client.draftId = draftId ?? client.draftId;
    if (window.isMinimized()) window.restore();
    window.focus();
  }

  sendToFront(event: AppEvent): void {
    const [, client] = this.#front() ?? [];
    if (client) client.send(event);
    else this.open(null);
  }

  #front(): [BrowserWindow, Client] | undefined {
    const all = [...this.#clients];
    return all.find(([window]) => window.isFocused()) ?? all.at(-1);
  }

  async #close(window: BrowserWindow, client: Client): Promise<void> {
    const isLast = (): boolean => this.#clients.size === 1 && process.platform !== 'darwin';
    if (!isLast() && !(await this.barrier.mayClose(client))) return;
    if (!isLast()) return window.destroy();
    // The other windows may have closed meanwhile, and a cancelled quit must leave this one usable.
    client.send({ type: 'flush-cancelled' });
    app.quit();
  }
}

/** Sends the events of one commit as one message, so that the page renders once for them. */
function eventSender(contents: WebContents): Client['send'] {
  const waiting: AppEvent[] = [];
  const flush = (): void => {
    const events = waiting.splice(0);
    if (!contents.isDestroyed() && !contents.isCrashed()) contents.send(channels.events, events);
  };
  return (event) => {
    if (waiting.push(event) === 1) queueMicrotask(flush);
  };
}
