import { isLoopback, previewLimits, type PreviewFile } from '#contract/preview';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Log } from '../base/log';
import type { DraftStore } from '../drafts/draft-store';
import type { Hosts } from '../hosts/hosts';
import type { SessionFolders } from '../sessions/session-folders';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import { parseAddress, portOf } from './address';
import type { Browser, Placement } from './browser';
import { FolderPreview, type Viewer } from './folder-preview';
import type { PreviewRecords } from './preview-records';

export interface PreviewParts {
  readonly records: PreviewRecords;
  readonly drafts: DraftStore;
  readonly folders: SessionFolders;
  readonly workspaces: WorkspaceStore;
  readonly hosts: Hosts;
  readonly log: Log;
}

/** Holds every folder's preview. Decides which window shows which preview, and how many pages stay loaded. */
export class Previews {
  readonly #byFolder = new Map<string, FolderPreview>();
  readonly #watching = new Map<Viewer, AbortController>();

  constructor(
    private readonly parts: PreviewParts,
    private readonly browser: Browser,
  ) {}

  async open(draftId: string, viewer: Viewer): Promise<void> {
    const preview = this.#show(draftId, viewer);
    if (preview.page || preview.address === null) return;
    // Opening a session never connects to its host, so neither does restoring its preview.
    if (this.parts.hosts.isReachable(preview.host)) await preview.load();
    else await preview.unload('The project’s host is not connected.');
  }

  leave(viewer: Viewer): void {
    this.#watching.get(viewer)?.abort();
    this.#watching.delete(viewer);
    this.#shownTo(viewer)?.showTo(undefined);
  }

  place(viewer: Viewer, placement: Placement | null): void {
    this.#shownTo(viewer)?.place(placement);
  }

  async takeStill(viewer: Viewer): Promise<string | null> {
    const picture = await this.#shownTo(viewer)?.page?.view.capture('jpeg');
    return picture ? `data:image/jpeg;base64,${picture.toString('base64')}` : null;
  }

  goTo({ draftId, address }: Payload<'goToAddress'>): Promise<void> {
    const preview = this.#of(draftId);
    return preview.load(parseAddress(address, preview.address));
  }

  async goToPort({ draftId, port }: Payload<'goToPort'>): Promise<void> {
    const preview = this.#of(draftId);
    const { address, page } = preview;
    const isThere = address !== null && isLoopback(address) && portOf(new URL(address)) === port;
    if (!isThere) await preview.load(`http://localhost:${port}/`);
    else if (page?.status.kind !== 'shown') await preview.load();
  }

  async control({ draftId, action }: Payload<'controlPreview'>, viewer: Viewer): Promise<void> {
    const preview = action === 'reload' ? this.#show(draftId, viewer) : this.#of(draftId);
    const { page } = preview;
    if (action === 'stop-picking') page?.stopPicking();
    else if (action === 'reload') await preview.reload();
    else if (action === 'browser') await preview.openOutside();
    else if (page) page.view.control(action);
    else throw new Refused('unavailable', 'No page is loaded.');
  }

  collect({ draftId, what }: Payload<'collectFromPreview'>): Promise<PreviewFile[]> {
    const { page } = this.#of(draftId);
    if (!page) throw new Refused('unavailable', 'No page is loaded.');
    return page.collect(what);
  }

  /**
   * Deletes a folder's address, cookies and storage. The row is deleted last, so that housekeeping
   * can still find the cookies after a crash.
   */
  async forget(folderId: string): Promise<void> {
    await this.#byFolder.get(folderId)?.reset();
    await this.browser.clear(folderId);
    this.parts.records.remove(folderId);
  }

  async close(): Promise<void> {
    await Promise.all(this.#loaded().map((preview) => preview.unload('Holdfast is quitting.')));
    await this.browser.flush();
  }

  #show(draftId: string, viewer: Viewer): FolderPreview {
    const preview = this.#of(draftId);
    if (preview.viewer !== viewer) {
      this.leave(viewer);
      const watching = new AbortController();
      this.#watching.set(viewer, watching);
      this.browser.watchClient(viewer.id, () => this.leave(viewer), watching.signal);
    }
    preview.showTo(viewer);
    return preview;
  }

  #of(draftId: string): FolderPreview {
    const { drafts, folders, workspaces, records, log } = this.parts;
    const draft = drafts.get(draftId);
    const folderId = folders.idOf(draft);
    const host = workspaces.hostOf(draft.workspaceId);
    const parts = { browser: this.browser, records, log, makeRoom: () => this.#makeRoom() };
    const preview = this.#byFolder.get(folderId) ?? new FolderPreview(parts, folderId, host);
    // The user can move a project to another host.
    preview.host = host;
    this.#byFolder.set(folderId, preview);
    return preview;
  }

  #shownTo(viewer: Viewer): FolderPreview | undefined {
    return [...this.#byFolder.values()].find((preview) => preview.viewer === viewer);
  }

  #loaded(): FolderPreview[] {
    return [...this.#byFolder.values()].filter(({ page }) => page);
  }

  /** Unloads pages over the limit, starting with the page that has been hidden longest. */
  #makeRoom(): void {
    const mostWanted = this.#loaded().sort(
      (a, b) => Number(!!b.viewer) - Number(!!a.viewer) || b.lastShownAt - a.lastShownAt,
    );
    for (const preview of mostWanted.slice(previewLimits.loadedPages - 1)) {
      void preview.unload('The page was unloaded, because only three can be loaded at a time.');
    }
  }
}
