import {
  app,
  ipcMain,
  nativeTheme,
  type BrowserWindow,
  type IpcMainInvokeEvent,
  type WebContents,
} from 'electron';
import { channels } from '#contract/bridge';
import type { AppEvent } from '#contract/events';
import { messageOf, type Refusal } from '#contract/reply';
import type { Session } from '#contract/session';
import type { Audience, Client } from '../api/audience';
import type { Route } from '../api/router';
import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import type { DraftStore } from '../drafts/draft-store';
import { loadLayout, saveLayout, type SavedWindow } from '../settings/layout';
import type { SettingsFile } from '../settings/settings-file';
import type { Terminals } from '../terminals/terminals';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import { boundsOf, cascaded, createWindow } from './create-window';
import { showMessage } from './dialogs';
import { pageUrl } from './protocol';
import type { QuitBarrier } from './quit-barrier';

/** A page that crashes as it loads must not be reloaded in a tight loop. */
const reloadGapMs = 1000;
const boundsDelayMs = 250;

const foreignPageRefusal: Refusal = {
  ok: false,
  reason: 'invalid',
  message: 'This page is not Holdfast.',
};

interface WindowParts {
  readonly database: Database;
  readonly settings: SettingsFile;
  readonly workspaces: WorkspaceStore;
  readonly drafts: DraftStore;
  readonly terminals: Terminals;
  readonly log: Log;
}

export class Windows {
  /** The most recently focused window comes last. */
  readonly #clients = new Map<BrowserWindow, Client>();
  /** True if the user closed the last window and left the work running. */
  keepsRunning = false;

  constructor(
    private readonly parts: WindowParts,
    private readonly audience: Audience,
    private readonly barrier: QuitBarrier,
  ) {}

  /** Call this before opening the first window, whose background colour depends on the theme. */
  followTheme(): void {
    nativeTheme.themeSource = this.parts.settings.current.theme;
    this.audience.observe((event) => {
      if (event.type === 'setup') nativeTheme.themeSource = event.setup.theme;
    });
  }

  serve(routing: Promise<Route>): void {
    ipcMain.handle(channels.request, (event, name: unknown, payload: unknown) => {
      const client = this.#senderOf(event);
      return client ? routing.then((route) => route(client, name, payload)) : foreignPageRefusal;
    });
    ipcMain.on(channels.terminal, (event, terminalId: unknown) => {
      const [port] = event.ports;
      if (port && this.#senderOf(event)) this.parts.terminals.attach(String(terminalId), port);
    });
  }

  /** Without a `draftId`, the window restores the last view. */
  open({ draftId = null, reading = null, bounds = null }: Partial<SavedWindow>): void {
    const last = loadLayout(this.parts.database, 'bounds');
    const window = createWindow(bounds ?? (last && cascaded(last)), this.parts.log);
    const contents = window.webContents;
    const client = this.audience.join(contents.id, draftId, eventSender(contents));
    client.reading = reading;
    this.#clients.set(window, client);
    this.parts.settings.poll('usual');

    const rememberSoon = coalesced(boundsDelayMs, () => this.remember(window));
    window.on('resize', rememberSoon).on('move', rememberSoon);
    window.on('focus', () => {
      if (this.#clients.delete(window)) this.#clients.set(window, client);
      rememberSoon();
    });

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
      this.remember(window);
      closing ??= this.#close(window, client).finally(() => (closing = undefined));
    });
    window.on('session-end', () => void this.barrier.quit({ force: true }));
    window.on('closed', () => {
      this.#clients.delete(window);
      this.audience.leave(client);
      this.barrier.forget(client);
      this.remember();
      if (this.#clients.size === 0 && this.keepsRunning) this.parts.settings.poll('slow');
    });
  }

  remember(moved?: BrowserWindow): void {
    const { database, log } = this.parts;
    if (!database.connection.open) return;
    const open = [...this.#clients].filter(([window]) => !window.isDestroyed());
    const windows = open.map(([window, { draftId, reading }]) => ({
      draftId,
      reading,
      bounds: boundsOf(window),
    }));
    try {
      saveLayout(database, 'windows', windows);
      if (moved?.isDestroyed() === false) saveLayout(database, 'bounds', boundsOf(moved));
    } catch (error) {
      log('Could not save the windows’ places', error);
    }
  }

  /** Opens a folder as a project and shows its draft. With null, only brings the app to the front. */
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
        message: 'That folder cannot be opened.',
        detail: messageOf(error),
      });
    }
  }

  /** If no window is open, first restores the windows of the previous launch. */
  show(draftId: string | null): void {
    if (this.#clients.size === 0) {
      for (const saved of loadLayout(this.parts.database, 'windows') ?? []) this.open(saved);
    }
    const [window, client] = this.#front() ?? [];
    if (!window || !client) return this.open({ draftId });
    if (draftId && client.hasStarted) client.send({ type: 'open', target: { draftId } });
    else client.draftId = draftId ?? client.draftId;
    if (window.isMinimized()) window.restore();
    // On macOS, focusing a window does not bring its app to the front.
    if (process.platform === 'darwin') app.focus({ steal: true });
    window.focus();
  }

  /** On macOS the menu works with no window open, so a command may have to wait for a new window. */
  sendToFront(event: AppEvent): void {
    if (this.#clients.size === 0) this.open({});
    const [, client] = this.#front() ?? [];
    if (client) this.audience.sendOnceStarted(client, event);
  }

  showSession({ id, workspaceId }: Session): void {
    this.show(this.parts.drafts.active({ workspaceId, sessionId: id }).id);
  }

  /** Returns undefined unless the message came from Holdfast's own page. */
  #senderOf({
    sender,
    senderFrame,
  }: Pick<IpcMainInvokeEvent, 'sender' | 'senderFrame'>): Client | undefined {
    const isOurPage =
      senderFrame === sender.mainFrame && senderFrame.url.split('#')[0] === pageUrl();
    return isOurPage ? this.audience.clients.find(({ id }) => id === sender.id) : undefined;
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
    const choice = await this.barrier.closeLast(client);
    this.keepsRunning = choice === 'keep-running';
    if (this.keepsRunning) window.destroy();
    else if (choice === 'quit') app.quit();
  }
}

/** Batches the events of one commit into one IPC message, so that the page renders only once. */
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
