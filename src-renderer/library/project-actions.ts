import type { Workspace } from '#contract/session';
import type { Action, ActionParts } from './session-actions';

/** What can be done with a workspace. */
export class ProjectActions {
  constructor(private readonly parts: ActionParts) {}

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

  /** With no file named, it opens the folder. */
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
