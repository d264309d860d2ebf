import { createStore, type StoreApi } from 'zustand/vanilla';
import {
  baseOf,
  canonicalContent,
  emptyMessage,
  isBlank,
  joinMessages,
  type ConflictCopy,
  type Draft,
  type DraftBase,
  type DraftContent,
  type Message,
} from '#contract/draft';
import type { Refusal, Reply } from '#contract/reply';
import type { Begun, Payload } from '#contract/requests';
import { newer } from '#contract/stamp';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';

export interface EditorState {
  /** The draft as main last described it. This window's own saves are not echoed into it. */
  readonly stored: Draft;
  /** What this window shows. */
  readonly content: DraftContent;
  /** Where this window's text goes if a save of it turns out stale. */
  readonly copyId: string;
  /** Why the text is not on disk. It is being retried. */
  readonly saveProblem: string | null;
  /** Why the last thing that the user asked for did not happen. */
  readonly refusal: string | null;
}

/** How a message is to meet a running turn, if not by waiting for its end. */
export type Delivery = Pick<Payload<'begin'>, 'steers' | 'rejects'>;

interface Capture {
  readonly delivery: Delivery;
  readonly requestId: string;
  readonly content: DraftContent;
  readonly editVersion: number;
}

const changedSinceAsked = 'The draft has changed since you were asked, so it was not discarded.';

/** One window's hold on one draft: it writes every edit through, in order, and sends. */
export class DraftEditor {
  readonly id: string;
  readonly state: StoreApi<EditorState>;
  readonly #lane = new Lane(
    () => this.#nextWrite(),
    () => this.#follow(),
  );
  #base: DraftBase;
  #editVersion = 0;
  #savedVersion = 0;
  #unsavedCaret: number | null = null;
  #captures: Capture[] = [];
  #lastSend: Promise<unknown> = Promise.resolve();
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly connection: Connection,
    draft: Draft,
    private readonly onBegun: (begun: Begun) => void,
  ) {
    this.id = draft.id;
    this.#base = baseOf(draft);
    this.state = createStore<EditorState>(() => ({
      stored: draft,
      content: draft.content,
      copyId: crypto.randomUUID(),
      saveProblem: null,
      refusal: null,
    }));
  }

  get stored(): Draft {
    return this.state.getState().stored;
  }

  get content(): DraftContent {
    return this.state.getState().content;
  }

  get isSaved(): boolean {
    return !this.#lane.isBusy && this.#savedVersion === this.#editVersion;
  }

  /** All the text that main has not acknowledged. */
  get unsavedText(): string {
    return this.isSaved ? '' : this.#unsent().text;
  }

  /** Settles when every send so far has begun or been refused. */
  get sendsSettled(): Promise<unknown> {
    return this.#lastSend;
  }

  edit(change: Partial<DraftContent>): void {
    this.#editVersion++;
    this.state.setState({ content: { ...this.content, ...change }, refusal: null });
    this.#lane.wake();
  }

  /** Adds a message after what is there. */
  append(message: Message): void {
    const joined = joinMessages(this.content, message);
    this.edit({ ...joined, caret: joined.text.length });
  }

  moveCaret(caret: number): void {
    if (caret === this.content.caret) return;
    this.#unsavedCaret = caret;
    this.state.setState({ content: { ...this.content, caret } });
    this.#lane.wake();
  }

  refuse(refusal: string | null): void {
    this.state.setState({ refusal });
  }

  /** Takes back a refusal whose cause has passed, such as a full disk. */
  retract(refusal: string): void {
    if (this.state.getState().refusal === refusal) this.refuse(null);
  }

  receive(draft: Draft): void {
    this.state.setState(({ stored }) => ({ stored: newer(stored, draft) }));
    this.#follow();
  }

  /** Captures at once, so that a second Enter finds nothing, and later keys are the next message. */
  send(delivery: Delivery = {}): void {
    const { content } = this;
    if (isBlank(content)) return;
    const capture = {
      requestId: crypto.randomUUID(),
      content,
      delivery,
      editVersion: this.#editVersion,
    };
    this.#captures.push(capture);
    this.state.setState({
      content: { ...content, text: '', caret: 0, attachments: [] },
      refusal: null,
    });
    this.#lastSend = this.#lane.add(() => this.#begin(capture));
  }

  /** Neither a send nor a quit goes ahead until this write is done. */
  waitFor(write: Promise<unknown>): void {
    void this.#lane.add(() => write);
  }

  /** Tries once more to save, and says whether everything is now on disk. */
  async flush(): Promise<boolean> {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#lane.wake();
    await this.#lane.idle();
    return this.isSaved;
  }

  /** Returns the answer "yes" to a question about the draft as it is now, and no later one. */
  askToDiscard(): () => Promise<boolean> {
    const askedVersion = this.#editVersion;
    return () =>
      this.#afterSaving(async () => {
        if (this.#editVersion !== askedVersion) {
          return { ok: false, reason: 'conflict', message: changedSinceAsked };
        }
        return this.connection.insist('discardDraft', this.#write(this.#base));
      });
  }

  resolveConflict(copy: ConflictCopy, keep: Payload<'resolveConflict'>['keep']): Promise<boolean> {
    const seen = this.stored.revision > this.#base.revision ? this.stored : this.#base;
    const choice = { copyId: copy.id, copyRevision: copy.revision, keep };
    return this.#afterSaving(() =>
      this.connection.insist('resolveConflict', { ...this.#write(seen), ...choice }),
    );
  }

  async #afterSaving(request: () => Promise<Reply<Draft>>): Promise<boolean> {
    if (!(await this.flush())) return false;
    return this.#lane.add(async () => {
      const reply = await request();
      if (reply.ok) this.receive(reply.value);
      else this.refuse(reply.message);
      return reply.ok;
    });
  }

  #write(base: DraftBase, requestId: string = crypto.randomUUID()) {
    return { requestId, draftId: this.id, ...baseOf(base) };
  }

  #nextWrite(): Promise<void> | null {
    const caret = this.#unsavedCaret;
    this.#unsavedCaret = null;
    if (this.#savedVersion < this.#editVersion) {
      return this.#retry ? null : this.#save(this.content, this.#editVersion).then(() => undefined);
    }
    if (caret === null) return null;
    const request = { draftId: this.id, revision: this.#base.revision, caret };
    return this.connection.insist('saveCaret', request).then(() => undefined);
  }

  async #save(content: DraftContent, editVersion: number): Promise<Refusal | null> {
    const { copyId } = this.state.getState();
    const request = { ...this.#write(this.#base), copyId, content };
    const reply = await this.connection.insist('saveDraft', request);
    if (!reply.ok) {
      this.#retry ??= setTimeout(() => void this.flush(), this.connection.patienceMs);
      this.state.setState({ saveProblem: reply.message });
      return reply;
    }

    this.#savedVersion = editVersion;
    if (reply.value.outcome === 'saved') this.#base = reply.value.base;
    else this.receive(reply.value.draft);
    const { saveProblem } = this.state.getState();
    if (saveProblem) {
      this.retract(saveProblem);
      this.state.setState({ saveProblem: null });
    }
    return null;
  }

  async #begin(capture: Capture): Promise<void> {
    const { requestId, content, editVersion, delivery } = capture;
    if (!this.#captures.includes(capture)) return;

    const unsaved =
      this.#savedVersion < editVersion ? await this.#save(content, editVersion) : null;
    const digest = await digestOf(content);
    const reply =
      unsaved ??
      (await this.connection.insist('begin', {
        ...this.#write(this.#base, requestId),
        ...delivery,
        digest,
      }));
    if (!reply.ok) return this.#giveBack(reply.message);

    this.#captures.shift();
    this.#base = reply.value.base;
    this.state.setState({ copyId: crypto.randomUUID() });
    this.onBegun(reply.value);
    this.receive(reply.value.draft);
  }

  /** The sends that have not begun, and what was typed after them. */
  #unsent(): Message {
    const messages = [...this.#captures.map(({ content }) => content), this.content];
    return messages.reduce(joinMessages, emptyMessage);
  }

  /** Sends behind a refused one would overwrite it, so they all return to the Composer. */
  #giveBack(reason: string): void {
    const joined = this.#unsent();
    this.#captures = [];
    this.edit({ ...joined, caret: joined.text.length });
    this.refuse(reason);
  }

  /** Shows what was written elsewhere, unless this window has text of its own at stake. */
  #follow(): void {
    const { stored, copyId } = this.state.getState();
    const hasDiverged = stored.conflicts.some(({ id }) => id === copyId);
    if (!this.isSaved || hasDiverged || stored.revision <= this.#base.revision) return;

    this.#base = baseOf(stored);
    this.#savedVersion = ++this.#editVersion;
    this.state.setState({ content: stored.content, copyId: crypto.randomUUID() });
  }
}

async function digestOf(content: DraftContent): Promise<string> {
  const bytes = new TextEncoder().encode(canonicalContent(content));
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}
