import { standaloneWorkspaceId } from '#contract/session';
import type { SessionParts } from '../controller/session-parts';
import type { NewSession } from './catalog';

/** The one way to a new session, for a first send, a fork and an import alike. */
export function createSession(
  { database, catalog, workspaces }: Pick<SessionParts, 'database' | 'catalog' | 'workspaces'>,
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
