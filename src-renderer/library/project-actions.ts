import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Workspace } from '#contract/session';
import type { Action, LibraryParts } from './session-actions';

export class ProjectActions {
  constructor(private readonly parts: LibraryParts) {}

  actionsFor(workspace: Workspace, sessionId: string | null): Action[] {
    const { overlays } = this.parts;
    const workspaceId = workspace.id;
    const hasFolderHere = workspace.connection === null && (workspace.path ?? sessionId) !== null;
    const ofProject: Action[] = [
      { label: 'Locate the folder…', run: () => overlays.open({ kind: 'locate', workspaceId }) },
      { label: 'Remove from the list', run: () => void this.#remove(workspaceId, false) },
    ];
    return [
      ...(hasFolderHere
        ? [{ label: 'Open the folder', run: () => this.open(workspaceId, sessionId) }]
        : []),
      ...(workspace.path ? ofProject : []),
    ];
  }

  /** Without a typed path, main shows a folder picker. The value is null if the user cancels. */
  add(typed: Payload<'openProject'> = {}): Promise<Reply<Workspace | null>> {
    return this.parts.connection.once('openProject', typed);
  }

  locate(
    workspaceId: string,
    typed: Payload<'openProject'> = {},
  ): Promise<Reply<Workspace | null>> {
    return this.parts.connection.once('locateProject', { workspaceId, ...typed });
  }

  /** Repairs a chat's folder or confirms an imported project's folder. Returns false on failure. */
  async repair(sessionId: string): Promise<boolean> {
    const { connection, toasts } = this.parts;
    return (await toasts.report(connection.once('repairWorkspace', { sessionId }))) === null;
  }

  /** Opens the folder itself if `file` is omitted. */
  open(workspaceId: string, sessionId: string | null, file?: string): void {
    const { connection, toasts } = this.parts;
    void toasts.report(connection.once('openInWorkspace', { workspaceId, sessionId, file }));
  }

  async #remove(workspaceId: string, erasesDeleted: boolean): Promise<void> {
    const { connection, toasts } = this.parts;
    const count = await toasts.report(
      connection.once('removeProject', { workspaceId, erasesDeleted }),
    );
    if (!count) return;
    const sessions =
      count === 1 ? 'its recently deleted session' : `its ${count} recently deleted sessions`;
    const run = (): void => void this.#remove(workspaceId, true);
    toasts.show(`Removing the project erases ${sessions} for good.`, { label: 'Remove', run });
  }
}
