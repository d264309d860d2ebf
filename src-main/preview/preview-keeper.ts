import type { Browser } from './browser';
import type { PreviewParts, Previews } from './previews';

/** Loads the preview's code at its first use, so that a launch with no preview pays nothing for it. */
export class PreviewKeeper {
  #previews: Promise<Previews> | undefined;

  constructor(
    private readonly parts: PreviewParts,
    private readonly loadBrowser: () => Promise<Browser>,
  ) {}

  get(): Promise<Previews> {
    return (this.#previews ??= Promise.all([import('./previews'), this.loadBrowser()]).then(
      ([{ Previews }, browser]) => new Previews(this.parts, browser),
    ));
  }

  /** Deletes the address, cookies and storage of these folders. Housekeeping repeats a deletion that fails. */
  async forgetWhere(isGone: (folderId: string) => boolean): Promise<void> {
    for (const folderId of this.parts.records.folderIds().filter(isGone)) {
      await this.get()
        .then((previews) => previews.forget(folderId))
        .catch((error: unknown) => this.parts.log('Could not clear a preview’s storage', error));
    }
  }

  async close(): Promise<void> {
    await (await this.#previews)?.close();
  }
}
