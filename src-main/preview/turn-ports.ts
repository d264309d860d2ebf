import type { Controllers } from '../controller/controllers';
import type { DraftStore } from '../drafts/draft-store';
import type { Catalog } from '../sessions/catalog';
import type { SessionFolders } from '../sessions/session-folders';

interface TurnPortParts {
  readonly drafts: DraftStore;
  readonly catalog: Catalog;
  readonly folders: SessionFolders;
  readonly controllers: Controllers;
}

/**
 * Lists the ports on which agents' tools listen in a draft's folder. The page asks only for the
 * folder that it shows.
 */
export async function findTurnPorts(
  { drafts, catalog, folders, controllers }: TurnPortParts,
  draftId: string,
): Promise<number[]> {
  const folderId = folders.idOf(drafts.get(draftId));
  const isInFolder = (sessionId: string): boolean => {
    const workspaceId = catalog.find(sessionId)?.workspaceId;
    return !!workspaceId && folders.idOf({ workspaceId, sessionId }) === folderId;
  };
  const inFolder = controllers.activeSessionIds().filter(isInFolder);
  const tools = await Promise.all(inFolder.map(async (id) => controllers.find(id)?.tools() ?? []));
  return tools.flat().flatMap(({ ports = [] }) => ports);
}
