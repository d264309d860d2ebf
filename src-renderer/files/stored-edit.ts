import type { FileEdit } from '#contract/files';
import type { Reply } from '#contract/reply';
import type { Connection } from '../base/connection';
import type { UnsavedEdit } from './unsaved-edit';

type Stored = Omit<FileEdit, 'splices'>;

/** Main's copy of one editor's unsaved edit. Calls to `write` must not overlap. */
export class StoredEdit {
  #stored: Stored | null = null;

  constructor(
    private readonly connection: Connection,
    private readonly file: { readonly draftId: string; readonly path: string },
  ) {}

  continueFrom(stored: Stored | null): void {
    this.#stored = stored;
  }

  /** An earlier copy is dropped only after its replacement is stored. */
  async write(edit: UnsavedEdit): Promise<Reply<unknown>> {
    const earlier = this.#stored;
    if (edit.isEmpty) return this.#drop(earlier);

    const { base, splices } = edit;
    const continues = earlier?.base === base;
    const id = continues ? earlier.id : crypto.randomUUID();
    const revision = continues ? earlier.revision + 1 : 1;
    const request = { ...this.file, editId: id, revision, splices, ...(!continues && { base }) };
    const reply = await this.connection.once('keepFileEdit', request);
    if (!reply.ok) return reply;

    // If another window has changed the stored edit, this window's text becomes an edit of its own.
    this.#stored = reply.value ? { id, revision, base } : null;
    if (!reply.value) return this.write(edit);
    return continues ? reply : this.#drop(earlier);
  }

  async #drop(stored: Stored | null): Promise<Reply<unknown>> {
    if (!stored) return { ok: true, value: null };
    const { id: editId, revision } = stored;
    const reply = await this.connection.once('dropFileEdit', { editId, revision });
    if (reply.ok && this.#stored === stored) this.#stored = null;
    return reply;
  }
}
