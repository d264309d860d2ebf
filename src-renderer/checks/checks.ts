import { createStore } from 'zustand/vanilla';
import type { CheckView } from '#contract/checks';
import type { Reply } from '#contract/reply';
import { projectSettings } from '#contract/settings';
import { NewestOnly } from '../base/newest-only';
import type { DraftEditor } from '../composer/draft-editor';
import type { LibraryParts } from '../library/session-actions';
import type { SetupStore } from '../library/setup-store';

interface ChecksState {
  /** The draft that `view` is about. */
  readonly draftId: string | null;
  readonly view: CheckView | null;
}

/** The check of the shown draft's folder. */
export class Checks {
  readonly state = createStore<ChecksState>(() => ({ draftId: null, view: null }));
  readonly #reads = new NewestOnly(() => this.#read());

  constructor(private readonly parts: LibraryParts & { readonly setup: SetupStore }) {}

  refresh(): Promise<void> {
    this.#reads.push();
    return this.#reads.idle();
  }

  /** Call this when the page stops polling the check, so that an outdated Passed is never shown again. */
  forget(): void {
    this.state.setState({ draftId: null, view: null });
  }

  /** Call this when a project's files or its check may have changed. Nothing is read unless the check is shown. */
  refreshIn(workspaceId: string | undefined): void {
    const { draft } = this.parts.navigation;
    if (draft?.workspaceId === workspaceId && draft?.id === this.state.getState().draftId) {
      void this.refresh();
    }
  }

  /** Runs the check. If the project has no check command yet, asks for one. */
  async run(): Promise<void> {
    const { navigation, library, setup, overlays, toasts } = this.parts;
    const path = library.state.getState().workspaces.get(navigation.draft?.workspaceId ?? '')?.path;
    if (!path) return toasts.show('Only a project has a check.');
    if (projectSettings(setup.state.getState() ?? { projects: {} }, path).check) {
      await this.request('runCheck');
    } else overlays.open({ kind: 'choose-check', path });
  }

  async request(name: 'runCheck' | 'stopCheck' | 'startBisect' | 'endBisect'): Promise<void> {
    await this.parts.toasts.report(this.parts.connection.once(name, { draftId: this.#draftId }));
    await this.refresh();
  }

  listCommands(): Promise<Reply<readonly string[]>> {
    return this.parts.connection.once('listCheckCommands', { draftId: this.#draftId });
  }

  async saveAndRun(path: string, check: string, checkAfterTurn: boolean): Promise<Reply<null>> {
    const { connection } = this.parts;
    for (const [name, value] of Object.entries({ checkAfterTurn, check })) {
      const reply = await connection.once('changeSetting', {
        key: ['projects', path, name],
        value,
      });
      if (!reply.ok) return reply;
    }
    return connection.once('runCheck', { draftId: this.#draftId });
  }

  readOutput(resultId: string | undefined): Promise<Reply<string>> {
    return this.parts.connection.once('readCheckOutput', { draftId: this.#draftId, resultId });
  }

  async fix(editor: DraftEditor, resultId: string): Promise<void> {
    const { toasts, connection } = this.parts;
    const message = await toasts.report(
      connection.once('writeFixMessage', { draftId: editor.id, resultId }),
    );
    if (message) editor.append({ text: message, attachments: [] });
  }

  /** Call this when the window gets the focus, since files may have been edited in another app. */
  verifyPasses(): void {
    const { library, connection } = this.parts;
    const hasAny = library.state
      .getState()
      .sessions.values()
      .some(({ check }) => check === 'passed');
    if (hasAny) void connection.once('verifyPasses', {});
  }

  get #draftId(): string {
    return this.parts.navigation.draft?.id ?? '';
  }

  async #read(): Promise<void> {
    const draftId = this.#draftId;
    const reply = await this.parts.connection.once('readCheck', { draftId });
    const next = { draftId, view: reply.ok ? reply.value : null };
    const isNew = JSON.stringify(next) !== JSON.stringify(this.state.getState());
    if (isNew && draftId === this.#draftId) this.state.setState(next);
  }
}
