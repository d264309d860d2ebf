import type { Reply } from '#contract/reply';
import type { FileParts } from './file-parts';
import type { OpenFile } from './open-file';

/** What a window knows of its files while the Files tab, whose code loads on demand, is closed. */
export class Files {
  /** Files with keys that main has not stored yet. Opening one again continues with that object. */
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
