import { standaloneWorkspaceId } from '#contract/session';
import type { HostFolder } from '../hosts/host';
import type { Catalog } from '../sessions/catalog';
import type { FolderOwner, SessionFolders } from '../sessions/session-folders';
import type { WorkspaceStore } from '../workspaces/workspace-store';

export interface TerminalFolderParts {
  readonly catalog: Catalog;
  readonly workspaces: WorkspaceStore;
  readonly folders: SessionFolders;
}

export interface TerminalFolder {
  readonly folderId: string;
  readonly folder: HostFolder;
  readonly place: string;
}

/** Finds the folder for a draft's terminals, and creates it if the draft is a chat's. */
export function terminalFolderOf(
  { catalog, workspaces, folders }: TerminalFolderParts,
  draft: FolderOwner & { readonly id: string },
): TerminalFolder {
  const session = draft.sessionId ? catalog.get(draft.sessionId) : undefined;
  const folderId = folders.idOf(draft);
  const isChat = draft.workspaceId === standaloneWorkspaceId;
  const ownName = (isChat || session?.worktree) && session?.title;
  return {
    folderId,
    folder: isChat ? folders.enterChat(folderId) : folders.get(draft),
    place: ownName || workspaces.get(draft.workspaceId).name,
  };
}
