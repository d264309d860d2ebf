import type { AppEvent } from '#contract/events';
import { previewLimits, type PreviewState, type PreviewStatus } from '#contract/preview';
import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';
import type { Host } from '../hosts/host';
import { hungReason, type Browser, type Placement } from './browser';
import { LoadedPage } from './loaded-page';
import type { PreviewRecords } from './preview-records';

const retryMs = 1000;
/** A page can change its address or log errors thousands of times a second, so changes are batched. */
const announceMs = 30;

/** The window that shows a preview. */
export interface Viewer {
  readonly id: number;
  send(event: AppEvent): void;
}

interface FolderPreviewParts {
  readonly browser: Browser;
  readonly records: PreviewRecords;
  readonly log: Log;
  /** Called before a page is loaded, so that another page can be unloaded to make room. */
  readonly makeRoom: () => void;
}

/** One folder's preview, shown in at most one window. It remembers its address while its page is unloaded. */
export class FolderPreview {
  page: LoadedPage | undefined;
  viewer: Viewer | undefined;
  lastShownAt = performance.now();
  #address: string | null;
  #statusWhenUnloaded: PreviewStatus = { kind: 'empty' };
  #placement: Placement | null = null;
  #retryTimer: NodeJS.Timeout | undefined;
  #unloadTimer: NodeJS.Timeout | undefined;
  readonly #refreshSoon = coalesced(announceMs, () => this.#refresh());

  constructor(
    private readonly parts: FolderPreviewParts,
    readonly folderId: string,
    public host: Host,
  ) {
    this.#address = parts.records.addressOf(folderId);
  }

  get address(): string | null {
    return this.page?.address ?? this.#address;
  }

  get #state(): PreviewState {
    const { page, folderId, address } = this;
    return {
      folderId,
      address,
      status: page?.status ?? this.#statusWhenUnloaded,
      errorCount: page?.errors.count ?? 0,
      blocked: page?.blocked ?? null,
      ...(page?.view.progress ?? { isLoading: false, canGoBack: false, canGoForward: false }),
    };
  }

  /** Moves the preview to a window, or hides it if `viewer` is undefined. */
  showTo(viewer: Viewer | undefined): void {
    if (this.viewer && viewer && this.viewer !== viewer) {
      const status = { kind: 'stopped', reason: 'This page has moved to another window.' } as const;
      this.viewer.send({ type: 'preview', state: { ...this.#state, status } });
    }
    if (viewer !== this.viewer) {
      this.page?.stopPicking();
      this.#placement = null;
    }
    this.viewer = viewer;
    this.lastShownAt = performance.now();
    this.#restartUnloadTimer();
    this.#refresh();
  }

  place(placement: Placement | null): void {
    this.#placement = placement;
    this.#placeView();
  }

  /** Does nothing if there is no address yet. */
  async load(address = this.address): Promise<void> {
    if (address === null) return;
    if (this.page?.status.kind === 'shown') await this.#unloadIfHung();
    // Store the row before the page can set a cookie, because clean-up finds a removed folder's
    // cookies by that row.
    this.#remember(address);
    if (!this.page) {
      this.parts.makeRoom();
      this.page = this.#createPage(address);
      this.#restartUnloadTimer();
    }
    await this.page.load(address);
  }

  async reload(): Promise<void> {
    if (this.page?.status.kind === 'shown') await this.#unloadIfHung();
    if (this.page?.status.kind === 'shown') this.page.view.control('reload');
    else await this.load();
  }

  /** The page is loaded first, because a remote server's port is forwarded only for a loaded page. */
  async openOutside(): Promise<void> {
    if (!this.page) await this.load();
    await this.page?.openOutside();
  }

  /** `reason` is shown in the page's place, if a window is showing this preview. */
  async unload(reason: string): Promise<void> {
    const { page } = this;
    if (page) this.#remember(page.address);
    this.page = undefined;
    this.#statusWhenUnloaded = { kind: 'stopped', reason };
    clearTimeout(this.#unloadTimer);
    this.#refresh();
    await page?.close();
  }

  /** Unloads the page, and forgets its address. */
  async reset(): Promise<void> {
    const closing = this.unload('');
    this.#address = null;
    this.#statusWhenUnloaded = { kind: 'empty' };
    this.#refresh();
    await closing;
  }

  async #unloadIfHung(): Promise<void> {
    const { page } = this;
    if (page && !(await page.responds()) && page === this.page) await this.unload(hungReason);
  }

  #createPage(address: string): LoadedPage {
    return new LoadedPage(this.parts, { id: this.folderId, host: this.host }, address, {
      onChange: this.#refreshSoon,
      onBroken: (reason) => void this.unload(reason),
      onReloadKey: () => void this.reload(),
      onShortcut: (press) => this.viewer?.send({ type: 'preview-key', press }),
    });
  }

  #restartUnloadTimer(): void {
    clearTimeout(this.#unloadTimer);
    if (this.viewer || !this.page) return;
    const unload = (): void => void this.unload('The page was unloaded while it was hidden.');
    this.#unloadTimer = setTimeout(unload, previewLimits.hiddenMs).unref();
  }

  #refresh(): void {
    const state = this.#state;
    if (this.page) this.#remember(this.page.address);
    this.#placeView();
    this.viewer?.send({ type: 'preview', state });

    clearTimeout(this.#retryTimer);
    if (state.status.kind === 'waiting' && !state.isLoading && this.viewer) {
      this.#retryTimer = setTimeout(() => void this.load(), retryMs).unref();
    }
  }

  #placeView(): void {
    const { page, viewer } = this;
    const placement = page?.status.kind === 'shown' && this.#placement;
    page?.view.place(viewer && placement ? { clientId: viewer.id, placement } : null);
  }

  /** A failed write is only logged, so that the preview works on a full disk. */
  #remember(address: string): void {
    if (address === this.#address) return;
    this.#address = address;
    try {
      this.parts.records.setAddress(
        this.folderId,
        address.slice(0, previewLimits.addressCharacters),
      );
    } catch (error) {
      this.parts.log('Could not store a preview’s address', error);
    }
  }
}
