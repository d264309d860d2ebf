import pLimit from 'p-limit';
import { createStore } from 'zustand/vanilla';
import type { Attachment, AttachmentRef, ImageWork } from '#contract/attachment';
import { limits, limitMessages } from '#contract/limits';
import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Connection } from '../base/connection';
import { NewestOnly } from '../base/newest-only';
import type { DraftEditor } from './draft-editor';

export type PrepareImage = (
  file: File,
  work: ImageWork,
) => Promise<Payload<'attachImage'>['image']>;

/** Each file is held in memory while it is read, so only a few are read at a time. */
const readersAtOnce = 3;

export class Attachments {
  readonly state = createStore<Readonly<Record<string, Attachment>>>(() => ({}));
  readonly #reading = pLimit(readersAtOnce);
  readonly #decoding = pLimit(readersAtOnce);
  readonly #work = new Set<Promise<unknown>>();
  readonly #requested = new Set<string>();
  readonly #removed = new Set<string>();

  constructor(
    private readonly connection: Connection,
    private readonly prepareImage: PrepareImage,
  ) {}

  receive(attachment: Attachment): void {
    const known = this.state.getState()[attachment.id];
    if (known && known.revision > attachment.revision) return;
    this.state.setState({ [attachment.id]: attachment });
  }

  async load(ids: readonly string[]): Promise<void> {
    const attachmentIds = ids.filter((id) => !this.#requested.has(id));
    if (attachmentIds.length === 0) return;
    for (const id of attachmentIds) this.#requested.add(id);
    const reply = await this.connection.insist('readAttachments', { attachmentIds });
    if (reply.ok) for (const attachment of reply.value) this.receive(attachment);
  }

  readText(attachmentId: string): Promise<Reply<string>> {
    return this.connection.once('readAttachmentText', { attachmentId });
  }

  addFiles(editor: DraftEditor, files: readonly File[]): void {
    const refs = this.#place(
      editor,
      files.map((file) => file.name),
    );
    for (const [index, ref] of refs.entries()) {
      const file = files[index];
      if (file) this.#track(this.#readFile(editor, ref, file));
    }
  }

  addPaste(editor: DraftEditor, pasted: string, name = 'Pasted text.txt'): void {
    // A UTF-16 unit takes at most three bytes, so shorter text need not be encoded to check its size.
    const isNear = pasted.length * 3 > limits.pasteBytes;
    if (isNear && new Blob([pasted]).size > limits.pasteBytes) {
      return editor.refuse(limitMessages.paste);
    }

    const [ref] = this.#place(editor, [name]);
    if (ref) this.#track(this.#writeText(editor, ref, pasted.replace(/\r\n?/g, '\n')));
  }

  /** Saves each edit of a paste. `done` resolves when the last edit is stored. */
  editPaste(editor: DraftEditor, ref: AttachmentRef) {
    const writes = new NewestOnly<string>((text) => this.#writeText(editor, ref, text));
    return {
      write: (text: string): void => {
        writes.push(text);
        this.#track(writes.idle());
      },
      done: () => writes.idle(),
    };
  }

  remove(editor: DraftEditor, id: string): void {
    this.#removed.add(id);
    editor.edit({ attachments: editor.content.attachments.filter((ref) => ref.id !== id) });
  }

  async settled(): Promise<void> {
    while (this.#work.size > 0) await Promise.all(this.#work);
  }

  /** Adds the attachments to the draft at once, before any content is read. */
  #place(editor: DraftEditor, names: readonly string[]): AttachmentRef[] {
    const { attachments } = editor.content;
    if (attachments.length + names.length > limits.attachmentsPerMessage) {
      editor.refuse(limitMessages.attachments);
      return [];
    }
    const refs = names.map((name) => ({ id: crypto.randomUUID(), name: name.slice(-1000) }));
    for (const { id } of refs) this.#requested.add(id);
    if (refs.length > 0) editor.edit({ attachments: [...attachments, ...refs] });
    return refs;
  }

  async #readFile(editor: DraftEditor, ref: AttachmentRef, file: File) {
    const attachmentId = ref.id;
    const { workspaceId, sessionId } = editor.stored;
    const request = { attachmentId, name: ref.name, workspaceId, sessionId, file };
    const reply = await this.#store(editor, ref, () =>
      this.#reading(() => this.connection.once('attachFile', request)),
    );
    if (!reply.ok && reply.reason === 'too_large') {
      this.remove(editor, attachmentId);
      editor.refuse(reply.message);
    }
    if (!reply.ok || reply.value === 'none') return;

    const image = await this.#decoding(this.prepareImage, file, reply.value);
    const prepared = { attachmentId, image };
    await this.#store(editor, ref, () => this.connection.insist('attachImage', prepared));
  }

  async #writeText(editor: DraftEditor, ref: AttachmentRef, text: string): Promise<void> {
    const request = { attachmentId: ref.id, name: ref.name, text };
    await this.#store(editor, ref, () => this.connection.insist('attachText', request));
  }

  /** Pasted data may exist nowhere else, so keep retrying while the disk is full. */
  async #store<Value>(
    editor: DraftEditor,
    { id }: AttachmentRef,
    write: () => Promise<Reply<Value>>,
  ): Promise<Reply<Value>> {
    let reply = await write();
    while (!reply.ok) {
      const { reason, message } = reply;
      editor.refuse(message);
      if (reason !== 'storage') break;
      await this.connection.pause();
      if (this.#removed.has(id)) break;
      reply = await write();
      if (reply.ok) editor.retract(message);
    }
    return reply;
  }

  #track(work: Promise<unknown>): void {
    this.#work.add(work);
    void work.finally(() => this.#work.delete(work));
  }
}
