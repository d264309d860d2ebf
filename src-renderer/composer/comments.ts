import { createStore } from 'zustand/vanilla';
import type { AttachmentRef } from '#contract/attachment';
import { limits, limitMessages } from '#contract/limits';
import type { Comment } from '#contract/review';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { Attachments } from './attachments';
import type { DraftEditor } from './draft-editor';

interface Unsaved {
  readonly editor: DraftEditor;
  readonly comments: readonly Comment[];
}

const name = 'Comments on the code';

/** A draft's review comments are stored as one of its attachments, and saved at each keystroke. */
export class Comments {
  /** The comments that main has not stored yet, by attachment id. */
  readonly unsaved = createStore<ReadonlyMap<string, Unsaved>>(() => new Map());
  readonly #lane = new Lane(() => {
    const [first] = this.unsaved.getState();
    return first ? this.#write(...first) : null;
  });

  constructor(
    private readonly connection: Connection,
    private readonly attachments: Attachments,
  ) {}

  of(editor: DraftEditor): Comment[] {
    const all = editor.content.attachments.flatMap((ref) => this.#in(ref) ?? []);
    return [...new Map(all.map((comment) => [comment.id, comment])).values()];
  }

  /** A draft can hold several comment attachments, for example after a rewind. This merges them into one. */
  set(editor: DraftEditor, comments: readonly Comment[], ref = this.#refFor(editor)): void {
    const { attachments } = editor.content;
    const others = attachments.filter((one) => !this.#in(one));
    if (comments.length === 0) return editor.edit({ attachments: others });
    if (others.length >= limits.attachmentsPerMessage) {
      return editor.refuse(limitMessages.attachments);
    }

    this.unsaved.setState((known) => new Map(known).set(ref.id, { editor, comments }), true);
    this.#lane.wake();
    editor.waitFor(this.#lane.idle());
    const isInPlace = attachments.includes(ref) && attachments.length === others.length + 1;
    if (!isInPlace) editor.edit({ attachments: [...others, ref] });
  }

  #refFor({ content }: DraftEditor): AttachmentRef {
    return content.attachments.find((ref) => this.#in(ref)) ?? { id: crypto.randomUUID(), name };
  }

  #in({ id }: AttachmentRef): readonly Comment[] | undefined {
    const content = this.attachments.state.getState()[id]?.content;
    const stored = content?.kind === 'text' ? content.comments : undefined;
    return this.unsaved.getState().get(id)?.comments ?? stored;
  }

  async #write(attachmentId: string, { editor, comments }: Unsaved): Promise<void> {
    const reply = await this.connection.once('saveComments', { attachmentId, name, comments });
    const newest = this.unsaved.getState().get(attachmentId)?.comments;
    if (reply.ok && newest !== comments) return;

    if (reply.ok) {
      this.attachments.receive(reply.value);
    } else if (reply.reason === 'conflict') {
      // An attachment cannot change once it was sent, so continue in a new attachment.
      this.set(editor, newest ?? comments, { id: crypto.randomUUID(), name });
    } else {
      editor.refuse(reply.message);
      if (reply.reason !== 'too_large' && reply.reason !== 'invalid') {
        await this.connection.pause();
        return editor.retract(reply.message);
      }
      // Main never stored this attachment, so take it out of the draft again.
      if (!this.attachments.state.getState()[attachmentId]) {
        this.attachments.remove(editor, attachmentId);
      }
    }
    const rest = new Map(this.unsaved.getState());
    rest.delete(attachmentId);
    this.unsaved.setState(rest, true);
  }
}
