import { createStore } from 'zustand/vanilla';
import { parseDiff, type DiffLine } from '#contract/diff';
import { limits, limitMessages } from '#contract/limits';
import { uncomparedFile, type Comment, type SentComment } from '#contract/review';
import { NewestOnly } from '../base/newest-only';
import type { DraftEditor } from '../composer/draft-editor';
import { anchorOf, locate, locateChanged, type Anchor } from './anchors';
import type { ReviewParts } from './review-parts';

export interface TrackedComment extends SentComment {
  /** Whether the comment's code has changed since. Undefined until the file has been read. */
  readonly isChanged?: boolean;
}

interface CommentingState {
  /** The comments in the draft. */
  readonly all: readonly Comment[];
  /** The sent comments that the user has not resolved. Null until main has listed them. */
  readonly sent: readonly TrackedComment[] | null;
  /** The comment that the user has just created or opened. It takes the focus. */
  readonly activeId: string | null;
}

export class Commenting {
  readonly state = createStore<CommentingState>(() => ({ all: [], sent: null, activeId: null }));
  /** A comment that has no text yet, and so is not saved in the draft. */
  #blank: Comment | null = null;
  readonly #sentReads = new NewestOnly(() => this.#readSent());

  constructor(
    private readonly parts: ReviewParts,
    private readonly editor: DraftEditor,
  ) {}

  /** Subscribes to the draft's comments, and returns a function that unsubscribes. */
  start(): () => void {
    const { attachments, comments, changeSummaries } = this.parts;
    const update = (): void => this.#update();
    const stops = [
      this.editor.state.subscribe(
        (now, before) => now.content.attachments !== before.content.attachments && update(),
      ),
      attachments.state.subscribe(update),
      comments.unsaved.subscribe(update),
      this.editor.state.subscribe(
        (now, before) =>
          now.stored.generation !== before.stored.generation && this.#sentReads.push(),
      ),
      changeSummaries.state.subscribe(
        (now, before) => now.round !== before.round && this.#sentReads.push(),
      ),
    ];
    update();
    this.#sentReads.push();
    return () => stops.forEach((stop) => stop());
  }

  begin(path: string, anchor: Anchor, replaced: readonly string[] = []): void {
    if (anchor.code.length + replaced.length > limits.commentedLines) {
      return this.parts.toasts.show(limitMessages.comment);
    }
    const id = crypto.randomUUID();
    this.#blank = { id, path, ...anchor, replaced, text: '', isOpen: true, isOutdated: false };
    this.state.setState({ activeId: id });
    this.#update();
  }

  change(id: string, change: Partial<Pick<Comment, 'text' | 'isOpen'>>): void {
    const { all } = this.state.getState();
    const found = all.find((comment) => comment.id === id);
    if (!found) return;
    const changed = { ...found, ...change };
    if (!changed.isOpen && changed.text.trim() === '') return this.remove(id);

    if (changed.text === '') this.#blank = changed;
    else if (this.#blank?.id === id) this.#blank = null;
    this.state.setState({ activeId: changed.isOpen ? id : null });
    this.#save(all.map((comment) => (comment === found ? changed : comment)));
  }

  remove(id: string): void {
    if (this.#blank?.id === id) this.#blank = null;
    this.#save(this.state.getState().all.filter((comment) => comment.id !== id));
  }

  async resolve(commentId: string): Promise<void> {
    const { connection, toasts } = this.parts;
    await toasts.report(connection.once('resolveComment', { draftId: this.editor.id, commentId }));
    this.#sentReads.push();
  }

  /** Updates each comment's line number, or marks the comment as outdated if its code is gone. */
  async reanchor(): Promise<void> {
    if (this.state.getState().sent?.length) this.#sentReads.push();
    const current = (): Comment[] => this.parts.comments.of(this.editor);
    for (const path of new Set(
      current().flatMap(({ side, path }) => (side === 'new' ? path : [])),
    )) {
      const lines = await this.#linesOf(path);
      if (!lines) continue;
      const before = current();
      const moved = before.map((comment) => {
        if (comment.path !== path || comment.side === 'old') return comment;
        const found = locate(lines, comment);
        return { ...comment, ...(found && anchorOf(lines, found)), isOutdated: !found };
      });
      if (JSON.stringify(moved) !== JSON.stringify(before)) this.#save(moved);
    }
  }

  /** Lists the sent comments, and compares each with its file as that is now. */
  async #readSent(): Promise<void> {
    const reply = await this.parts.connection.once('listSentComments', { draftId: this.editor.id });
    if (!reply.ok) return;
    const sent: TrackedComment[] = [];
    for (const [path, comments] of Map.groupBy(reply.value, (comment) => comment.path)) {
      const lines = await this.#linesOf(path);
      sent.push(...comments.map((comment) => (lines ? tracked(comment, lines) : comment)));
    }
    this.state.setState({ sent });
  }

  /** Returns no lines for a deleted file, and null if the file cannot be read as text. */
  async #linesOf(path: string): Promise<DiffLine[] | null> {
    const reply = await this.parts.connection.once('readDiff', {
      draftId: this.editor.id,
      file: uncomparedFile(path),
      isAsked: true,
      ignoresSpace: false,
    });
    if (!reply.ok) return reply.reason === 'not_found' ? [] : null;
    return reply.value.kind === 'text' ? parseDiff(reply.value.body) : null;
  }

  #save(comments: readonly Comment[]): void {
    this.parts.comments.set(
      this.editor,
      comments.filter(({ text }) => text !== ''),
    );
    this.#update();
  }

  #update(): void {
    const written = this.parts.comments.of(this.editor).filter(({ id }) => id !== this.#blank?.id);
    this.state.setState({ all: this.#blank ? [...written, this.#blank] : written });
  }
}

/** Removed lines count as changed once they are back in the file. */
function tracked(comment: SentComment, lines: readonly DiffLine[]): TrackedComment {
  const found = locate(lines, { ...comment, side: 'new' });
  if (comment.side === 'old') return { ...comment, isChanged: !!found };
  if (found) return { ...comment, ...anchorOf(lines, found), isChanged: false };
  const end = locateChanged(lines, comment)?.end;
  const line = end === undefined ? comment.line : Math.max(1, end - comment.code.length + 1);
  return { ...comment, line, isChanged: true };
}
