import type { Reply } from '#contract/reply';
import type { Connection } from '../../base/connection';
import type { DraftWrites } from '../../base/draft-writes';
import type { Panel } from '../../navigation/panel';
import type { Toasts } from '../../ui/toasts';
import type { Undoing } from '../../undo/undoing';
import type { ChangeSummaries } from '../change-summaries';
import type { OpenFile } from './open-file';

export interface FileParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly panel: Panel;
  readonly draftWrites: DraftWrites;
  readonly changeSummaries: ChangeSummaries;
  readonly undoing: Undoing;
}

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
