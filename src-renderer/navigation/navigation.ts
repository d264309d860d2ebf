import { createStore } from 'zustand/vanilla';
import type { DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { DraftEditor } from '../composer/draft-editor';
import type { Editors } from '../composer/editors';

export interface NavigationState {
  /** A page is a draft: a session's page is the page of that session's draft. */
  readonly editor: DraftEditor | null;
  /** Counts the times that the user asked to go somewhere and got there. */
  readonly arrivals: number;
}

/** What the window shows. Only the user's latest wish can change that. */
export class Navigation {
  readonly state = createStore<NavigationState>(() => ({ editor: null, arrivals: 0 }));
  readonly #restoreLane = new Lane(() => this.#writeRestoreTarget());
  #unwrittenTarget: string | null = null;
  #intent = 0;

  constructor(
    private readonly connection: Connection,
    private readonly editors: Editors,
    /** A session's page as this window already has it, which events have kept current. */
    private readonly known: (sessionId: string) => OpenedDraft | undefined,
    private readonly onOpened: (opened: OpenedDraft) => void,
    private readonly onProblem: (message: string) => void,
  ) {}

  get editor(): DraftEditor | null {
    return this.state.getState().editor;
  }

  /** Goes wherever `find` leads, unless the user has asked for something else by then. */
  async go(find: () => Promise<DraftTarget | null>): Promise<void> {
    const intent = ++this.#intent;
    const target = await find();
    if (!target || intent !== this.#intent) return;

    const reply = await this.connection.insist('openDraft', { target });
    if (intent !== this.#intent) return;
    if (reply.ok) this.show(reply.value);
    else this.onProblem(reply.message);
  }

  open(target: DraftTarget): Promise<void> {
    const stored = this.editor?.stored;
    const isShown = 'sessionId' in target && target.sessionId === stored?.sessionId;
    const known = 'sessionId' in target && !isShown && this.known(target.sessionId);
    const going = this.go(() => Promise.resolve(isShown || known ? null : target));
    if (known) this.show(known);
    return going;
  }

  /** A send that has not begun still owns the workspace's draft, so this waits for it. */
  newSession(workspaceId = this.editor?.stored.workspaceId): Promise<void> {
    return this.go(async () => {
      await this.editors.sendsSettled();
      return workspaceId ? { workspaceId } : null;
    });
  }

  keepForLater(editor: DraftEditor): Promise<void> {
    return this.go(async () => {
      if (!(await editor.flush())) return null;
      const reply = await this.connection.insist('keepDraft', { draftId: editor.id });
      if (!reply.ok) editor.refuse(reply.message);
      return reply.ok ? { draftId: reply.value.id } : null;
    });
  }

  /** A kept draft is gone once it is discarded, so the workspace's own takes its place. */
  async discard(editor: DraftEditor, confirm: () => Promise<boolean>): Promise<void> {
    const intent = this.#intent;
    const wasDiscarded = await confirm();
    const { role, workspaceId } = editor.stored;
    const isStillShown = intent === this.#intent && editor === this.editor;
    if (wasDiscarded && role === 'kept' && isStillShown) await this.newSession(workspaceId);
  }

  show(opened: OpenedDraft): void {
    this.onOpened(opened);
    const editor = this.editors.receive(opened.draft);
    if (editor !== this.editor) {
      this.#unwrittenTarget = editor.id;
      this.#restoreLane.wake();
    }
    this.state.setState(({ arrivals }) => ({ editor, arrivals: arrivals + 1 }));
  }

  restoreTargetWritten(): Promise<void> {
    return this.#restoreLane.idle();
  }

  #writeRestoreTarget(): Promise<void> | null {
    const draftId = this.#unwrittenTarget;
    this.#unwrittenTarget = null;
    if (draftId === null) return null;
    return this.connection.insist('setRestoreTarget', { draftId }).then((reply) => {
      if (!reply.ok) console.warn(`The last view could not be saved. ${reply.message}`);
    });
  }
}
