import type { Draft } from '#contract/draft';
import type { Begun, OpenedDraft } from '#contract/requests';
import type { Connection } from '../base/connection';
import type { Library } from '../library/library';
import type { DraftPages } from '../navigation/navigation';
import { DraftEditor } from './draft-editor';

/** Holds one editor for each draft. An editor keeps saving after the user leaves its page. */
export class Editors implements DraftPages {
  readonly #editors = new Map<string, DraftEditor>();

  constructor(
    private readonly connection: Connection,
    private readonly library: Library,
    private readonly onBegun: (begun: Begun) => void,
  ) {}

  get all(): DraftEditor[] {
    return [...this.#editors.values()];
  }

  find(draftId: string | undefined): DraftEditor | undefined {
    return this.#editors.get(draftId ?? '');
  }

  known(sessionId: string): OpenedDraft | undefined {
    const session = this.library.state.getState().sessions.get(sessionId);
    const drafts = this.all.map((editor) => editor.stored);
    const draft = drafts.find((one) => one.sessionId === sessionId && one.role === 'active');
    return draft && session && session.shelf !== 'deleted' ? { draft, session } : undefined;
  }

  open({ draft, session }: OpenedDraft): DraftEditor {
    if (session) this.library.receiveSessions([session]);
    return this.receive(draft);
  }

  receive(draft: Draft): DraftEditor {
    const editor = this.find(draft.id) ?? new DraftEditor(this.connection, draft, this.onBegun);
    this.#editors.set(draft.id, editor);
    editor.receive(draft);
    return editor;
  }

  async sendsSettled(): Promise<void> {
    await Promise.all(this.all.map((editor) => editor.sendsSettled));
  }
}
