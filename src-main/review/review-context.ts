import type { HostFolder } from '../hosts/host';
import type { FolderOwner } from '../sessions/session-folders';
import type { Hosts } from '../hosts/hosts';
import type { UndoParts } from '../undo/undo-parts';

export interface ReviewParts extends Pick<
  UndoParts,
  | 'database'
  | 'drafts'
  | 'folders'
  | 'catalog'
  | 'journal'
  | 'worktrees'
  | 'changeSets'
  | 'stores'
  | 'checkpointer'
> {
  readonly hosts: Hosts;
}

/** The workspace, session and folder whose changes the Changes panel shows. A draft's id identifies them. */
export interface ReviewContext extends FolderOwner {
  readonly draftId: string;
  readonly folder: HostFolder;
  /** The branch that the session's worktree was created from. Null without a worktree. */
  readonly startBranch: string | null;
}

/** Returns null if the draft has no folder yet. */
export function findReviewContext(
  { drafts, folders }: ReviewParts,
  draftId: string,
): ReviewContext | null {
  const { workspaceId, sessionId } = drafts.get(draftId);
  const owner = { workspaceId, sessionId };
  const folder = folders.of(owner);
  return folder && { ...owner, draftId, folder, startBranch: folders.baseBranchOf(owner) };
}

export function getReviewContext(
  { drafts, folders }: Pick<ReviewParts, 'drafts' | 'folders'>,
  draftId: string,
): ReviewContext {
  const { workspaceId, sessionId } = drafts.get(draftId);
  const owner = { workspaceId, sessionId };
  return {
    ...owner,
    draftId,
    folder: folders.get(owner),
    startBranch: folders.baseBranchOf(owner),
  };
}
