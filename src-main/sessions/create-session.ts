import { standaloneWorkspaceId } from '#contract/session';
import type { Database } from '../database/database';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { Catalog, NewSession } from './catalog';

export interface CreationParts {
  readonly database: Database;
  readonly catalog: Catalog;
  readonly workspaces: WorkspaceStore;
}

/** Creates a session. A first message, a fork and an import all go through this function. */
export function createSession(
  { database, catalog, workspaces }: CreationParts,
  id: string,
  workspaceId: string,
  session: NewSession,
): void {
  if (workspaceId !== standaloneWorkspaceId) {
    return catalog.createInProject(id, workspaceId, session);
  }
  database.transaction('written', () =>
    catalog.createChat(workspaces.directories.reserve(id), session),
  );
}
