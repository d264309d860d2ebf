import { setTimeout as delay } from 'node:timers/promises';
import type { PreviewFile, PreviewStatus } from '#contract/preview';
import { messageOf, Refused } from '#contract/reply';
import type { KeyPress } from '#contract/shortcuts';
import type { Log } from '../base/log';
import { lostConnection, type Host } from '../hosts/host';
import type { Browser, BrowserView, ViewListener } from './browser';
import { elementFiles, errorsFile, screenshotFile } from './collect';
import { PageErrors } from './page-errors';
import { Tunnel } from './tunnel';

/** The errors of a server that is not up yet. Through a forwarded port, the connection is made and then closed. */
const noServerError = /^ERR_(CONNECTION_\w+|EMPTY_RESPONSE|SOCKET_NOT_CONNECTED|NETWORK_CHANGED)$/;

const responseMs = 1000;

export interface PageListener {
  onReloadKey(): void;
  onChange(): void;
  /** The page is unusable, and has to be closed. */
  onBroken(reason: string): void;
  onShortcut(press: KeyPress): void;
}

interface PageParts {
  readonly browser: Browser;
  readonly log: Log;
}

/** A folder's page while it is loaded: its view, its forwarded port and its errors. */
export class LoadedPage {
  readonly view: BrowserView;
  status: PreviewStatus = { kind: 'opening' };
  errors: PageErrors;
  blocked: string | null = null;
  readonly #tunnel: Tunnel;
  #picking: AbortController | undefined;
  /** Counts the loads, so that a load that had to wait for a port forward cannot overtake a later load. */
  #loads = 0;

  constructor(
    private readonly parts: PageParts,
    folder: { readonly id: string; readonly host: Host },
    public address: string,
    private readonly listener: PageListener,
  ) {
    this.#tunnel = new Tunnel(folder.host, () => listener.onBroken(lostConnection));
    this.errors = new PageErrors(this.#tunnel.restore);
    this.view = parts.browser.createView(folder.id, this.#viewListener());
  }

  async load(address = this.address): Promise<void> {
    const load = ++this.#loads;
    this.address = address;
    this.listener.onChange();
    try {
      const url = await this.#tunnel.reach(address);
      if (load === this.#loads) this.view.load(url);
    } catch (error) {
      if (load === this.#loads) this.listener.onBroken(messageOf(error));
    }
  }

  /**
   * False if a script keeps the page busy. A busy page cannot navigate to another address on the same site.
   */
  responds(): Promise<boolean> {
    const answer = this.view.inspector.send('Runtime.evaluate', { expression: '0' });
    return Promise.race([
      Promise.allSettled([answer]).then(() => true),
      delay(responseMs, false, { ref: false }),
    ]);
  }

  async openOutside(): Promise<void> {
    await this.parts.browser.openOutside(await this.#tunnel.reach(this.address));
  }

  async collect(what: 'element' | 'screenshot' | 'errors'): Promise<PreviewFile[]> {
    if (this.status.kind !== 'shown') throw new Refused('unavailable', 'No page is shown.');
    if (what === 'errors') return [errorsFile(this.errors, this.address)];
    if (what === 'screenshot') return [await screenshotFile(this.view)];

    this.stopPicking();
    const picking = (this.#picking = new AbortController());
    try {
      return await elementFiles(this.view, () => this.address, picking.signal);
    } catch (error) {
      if (picking.signal.aborted) return [];
      throw error;
    } finally {
      picking.abort();
    }
  }

  stopPicking(): void {
    this.#picking?.abort();
  }

  close(): Promise<void> {
    this.#loads++;
    this.stopPicking();
    this.view.close();
    return this.#tunnel
      .close()
      .catch((error: unknown) => this.parts.log('Could not close a forwarded port', error));
  }

  #viewListener(): ViewListener {
    const { listener } = this;
    return {
      mayNavigate: (url) => {
        const needsForward = this.#tunnel.needsForward(url);
        if (needsForward) void this.load(url);
        return !needsForward;
      },
      onNavigated: (url, isNewDocument) => {
        this.address = this.#tunnel.restore(url);
        this.status = { kind: 'shown' };
        if (isNewDocument) {
          this.errors = new PageErrors(this.#tunnel.restore);
          this.blocked = null;
        }
        listener.onChange();
      },
      onLoadFailed: (url, error) => {
        this.stopPicking();
        this.address = this.#tunnel.restore(url);
        if (noServerError.test(error)) this.#tunnel.noteUnanswered();
        this.status = noServerError.test(error)
          ? { kind: 'waiting' }
          : { kind: 'stopped', reason: describeFailure(error) };
        listener.onChange();
      },
      onError: (error) => {
        this.errors.add(error);
        listener.onChange();
      },
      onBlocked: (attempt) => {
        this.blocked = attempt;
        listener.onChange();
      },
      onReloadKey: () => listener.onReloadKey(),
      onEscape: () => this.stopPicking(),
      onLoadingChange: () => listener.onChange(),
      onBroken: (reason) => listener.onBroken(reason),
      onShortcut: (press) => listener.onShortcut(press),
    };
  }
}

function describeFailure(error: string): string {
  if (error === 'ERR_NAME_NOT_RESOLVED') return 'No server has that name.';
  if (error === 'ERR_UNSAFE_PORT') return 'Browsers refuse to connect to that port. Use another.';
  if (error === 'ERR_SSL_PROTOCOL_ERROR') return 'The server does not speak https. Try http.';
  if (error.startsWith('ERR_CERT')) {
    return 'The server’s certificate is not trusted. Trust it in your system, or use http.';
  }
  return `The page could not be loaded (${error}).`;
}
