// Edits, saves and sends one draft in one window. Invariant: typed text is never lost. It stays in
// `content` or in a pending send until main has stored it, and all writes go through one lane, in order.
// Only `Editors` creates an editor, one for each draft. A failed save is shown and retried, a stale save
// becomes a conflict copy, and a refused send returns to the Composer.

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
  readonly content: DraftContent;
  /** The id of the conflict copy that receives this window's text if a save is stale. */
  readonly copyId: string;
  /** Why the last save failed. The save is being retried. */
  readonly saveProblem: string | null;
  /** Why the user's last action was refused. */
  readonly refusal: string | null;
}

/** Whether a message steers the running turn, rejects a request, or waits for a time. */
export type Delivery = Pick<Payload<'begin'>, 'steers' | 'rejects' | 'notBefore'>;

interface PendingSend {
  readonly delivery: Delivery;
  readonly requestId: string;
  readonly content: DraftContent;
  readonly editVersion: number;
}

const changedSinceAsked = 'The draft has changed since you were asked, so it was not discarded.';

export class DraftEditor {
  readonly id: string;
  readonly state: StoreApi<EditorState>;
  readonly #lane = new Lane(
    () => this.#nextWrite(),
    () => this.#adoptStored(),
  );
  #base: DraftBase;
  #editVersion = 0;
  #savedVersion = 0;
  #unsavedCaret: number | null = null;
  #pendingSends: PendingSend[] = [];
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

  /** Resolves when main has accepted or refused every send so far. */
  get sendsSettled(): Promise<unknown> {
    return this.#lastSend;
  }

  edit(change: Partial<DraftContent>): void {
    this.#editVersion++;
    this.state.setState({ content: { ...this.content, ...change }, refusal: null });
    this.#lane.wake();
  }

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

  /** Clears this refusal if it is still shown, for example once a full disk has room again. */
  retract(refusal: string): void {
    if (this.state.getState().refusal === refusal) this.refuse(null);
  }

  receive(draft: Draft): void {
    if (draft.id !== this.id) throw new Error('An editor was given another draft.');
    this.state.setState(({ stored }) => ({ stored: newer(stored, draft) }));
    this.#adoptStored();
  }

  /** Empties the Composer at once, so a second Enter sends nothing and later keys start a new message. */
  send(delivery: Delivery = {}): void {
    const { content } = this;
    if (isBlank(content)) return;
    const pending = {
      requestId: crypto.randomUUID(),
      content,
      delivery,
      editVersion: this.#editVersion,
    };
    this.#pendingSends.push(pending);
    this.state.setState({
      content: { ...content, text: '', caret: 0, attachments: [] },
      refusal: null,
    });
    this.#lastSend = this.#lane.add(() => this.#begin(pending));
  }

  /** Makes later sends, and closing the window, wait for this write. */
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

  /** Returns the function that confirms the discard. It refuses if the draft was edited in between. */
  askToDiscard(): () => Promise<boolean> {
    const askedVersion = this.#editVersion;
    return () =>
      this.#afterSaving(async () => {
        if (this.#editVersion !== askedVersion) {
          return { ok: false, reason: 'conflict', message: changedSinceAsked };
        }
        return this.connection.insist('discardDraft', this.#writeFields(this.#base));
      });
  }

  resolveConflict(copy: ConflictCopy, keep: Payload<'resolveConflict'>['keep']): Promise<boolean> {
    const seen = this.stored.revision > this.#base.revision ? this.stored : this.#base;
    const choice = { copyId: copy.id, copyRevision: copy.revision, keep };
    return this.#afterSaving(() =>
      this.connection.insist('resolveConflict', { ...this.#writeFields(seen), ...choice }),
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

  #writeFields(base: DraftBase, requestId: string = crypto.randomUUID()) {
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
    const request = { ...this.#writeFields(this.#base), copyId, content };
    const reply = await this.connection.insist('saveDraft', request);
    if (!reply.ok) {
      this.#retry ??= setTimeout(() => void this.flush(), this.connection.retryMs);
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

  async #begin(pending: PendingSend): Promise<void> {
    const { requestId, content, editVersion, delivery } = pending;
    if (!this.#pendingSends.includes(pending)) return;
    if (pending !== this.#pendingSends[0]) throw new Error('Sends must begin in order.');

    const unsaved =
      this.#savedVersion < editVersion ? await this.#save(content, editVersion) : null;
    const digest = await digestOf(content);
    const reply =
      unsaved ??
      (await this.connection.insist('begin', {
        ...this.#writeFields(this.#base, requestId),
        ...delivery,
        digest,
      }));
    if (!reply.ok) return this.#returnToComposer(reply.message);

    this.#pendingSends.shift();
    this.#base = reply.value.base;
    this.state.setState({ copyId: crypto.randomUUID() });
    this.onBegun(reply.value);
    this.receive(reply.value.draft);
  }

  /** Joins the pending sends and the text typed after them. */
  #unsent(): Message {
    const messages = [...this.#pendingSends.map(({ content }) => content), this.content];
    return messages.reduce(joinMessages, emptyMessage);
  }

  /** Later sends would overwrite the refused message, so all pending sends return to the Composer. */
  #returnToComposer(reason: string): void {
    const joined = this.#unsent();
    this.#pendingSends = [];
    this.edit({ ...joined, caret: joined.text.length });
    this.refuse(reason);
  }

  /** Adopts changes made elsewhere, unless this window has unsaved text or an unresolved conflict. */
  #adoptStored(): void {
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
