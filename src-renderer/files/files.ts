import type { Reply } from '#contract/reply';
import type { FileParts } from './file-parts';
import type { OpenFile } from './open-file';

/**
 * The file state that a window keeps even while the Files tab is closed. The tab's own code loads
 * on demand.
 */
export class Files {
  /** Files with edits that main has not stored yet. Reopening such a file reuses its `OpenFile`. */
  readonly unstored = new Map<string, OpenFile>();
  #shown: OpenFile | null = null;

  constructor(readonly parts: FileParts) {}

  /** Makes this the file that the Save command saves, until the returned function is called. */
  show(file: OpenFile): () => void {
    this.#shown = file;
    return () => (this.#shown = null);
  }

  async saveShown(): Promise<void> {
    await this.#shown?.save();
  }

  find(draftId: string, query: string): Promise<Reply<readonly string[]>> {
    return this.parts.connection.once('findFiles', { draftId, query });
  }
}
