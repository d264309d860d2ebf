import { standaloneWorkspaceId } from '#contract/session';
import type { Database } from '../database/database';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { Catalog, NewSession } from './catalog';

export interface CreationParts {
  readonly database: Database;
  readonly catalog: Catalog;
  readonly workspaces: WorkspaceStore;
}

/** The one way to a new session, for a first send, a fork and an import alike. */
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
