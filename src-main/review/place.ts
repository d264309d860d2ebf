import type { DraftStore } from '../drafts/draft-store';
import type { HostFolder } from '../hosts/host';
import type { FolderOwner, SessionFolders } from '../sessions/session-folders';

export interface PlaceParts {
  readonly drafts: DraftStore;
  readonly folders: SessionFolders;
}

/** What a draft's page reviews. */
export interface Place extends FolderOwner {
  readonly folder: HostFolder;
  /** The branch that its worktree was made from. */
  readonly began: string | null;
}

/** Null where there is no folder yet. */
export function findPlace({ drafts, folders }: PlaceParts, draftId: string): Place | null {
  const { workspaceId, sessionId } = drafts.get(draftId);
  const folder = folders.of({ workspaceId, sessionId });
  return (
    folder && {
      workspaceId,
      sessionId,
      folder,
      began: folders.baseBranchOf({ workspaceId, sessionId }),
    }
  );
}

export function getPlace({ drafts, folders }: PlaceParts, draftId: string): Place {
  const { workspaceId, sessionId } = drafts.get(draftId);
  const owner = { workspaceId, sessionId };
  return { ...owner, folder: folders.get(owner), began: folders.baseBranchOf(owner) };
}
