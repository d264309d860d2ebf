import type { Draft } from '#contract/draft';
import type { Begun } from '#contract/requests';
import type { Connection } from '../base/connection';
import { DraftEditor } from './draft-editor';

/** A window has one editor for each draft. It goes on saving after the user has moved on. */
export class Editors {
  readonly #editors = new Map<string, DraftEditor>();

  constructor(
    private readonly connection: Connection,
    private readonly onBegun: (begun: Begun) => void,
  ) {}

  get all(): DraftEditor[] {
    return [...this.#editors.values()];
  }

  receive(draft: Draft): DraftEditor {
    const editor =
      this.#editors.get(draft.id) ?? new DraftEditor(this.connection, draft, this.onBegun);
    this.#editors.set(draft.id, editor);
    editor.receive(draft);
    return editor;
  }

  async sendsSettled(): Promise<void> {
    await Promise.all(this.all.map((editor) => editor.sendsSettled));
  }
}
