import type { Reply } from '#contract/reply';
import type { ProjectScript } from '#contract/terminal';
import type { LibraryParts } from '../library/session-actions';
import type { Terminals } from './terminals';

/** Starts the Run commands of the project whose page is shown. */
export class RunCommands {
  constructor(
    private readonly parts: LibraryParts,
    private readonly terminals: Terminals,
  ) {}

  listScripts(): Promise<Reply<readonly ProjectScript[]>> {
    const draftId = this.parts.navigation.draft?.id ?? '';
    return this.parts.connection.once('listProjectScripts', { draftId });
  }

  /** Shows the command's output, and leaves the focus where it is. */
  async start(name: string, { restarts = false, draftId = this.#draftId } = {}): Promise<void> {
    const { connection, toasts } = this.parts;
    const id = await toasts.report(connection.once('startRunCommand', { draftId, name, restarts }));
    if (id && draftId === this.#draftId) this.terminals.select(id, false);
  }

  async saveAndStart(projectPath: string, { name, line }: ProjectScript): Promise<void> {
    const { connection, toasts } = this.parts;
    const draftId = this.#draftId;
    const setting = { key: ['projects', projectPath, 'run', name], value: line };
    const saved = await toasts.report(connection.once('changeSetting', setting));
    if (saved !== undefined) await this.start(name, { draftId });
  }

  get #draftId(): string {
    return this.parts.navigation.draft?.id ?? '';
  }
}
