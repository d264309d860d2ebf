import type { DraftStore } from '../drafts/draft-store';
import type { HostFolder } from '../hosts/host';
import type { FolderOwner, SessionFolders } from '../sessions/session-folders';
import type { Hosts } from '../hosts/hosts';
import type { Catalog } from '../sessions/catalog';
import type { Journal } from '../transcript/journal';
import type { Worktrees } from '../sessions/worktree-records';
import type { ChangeSets } from '../checkpoints/change-sets';
import type { CheckpointStores } from '../checkpoints/store/checkpoint-stores';
import type { Checkpointer } from '../undo/tracking/checkpointer';

export interface ReviewParts {
  readonly drafts: DraftStore;
  readonly folders: SessionFolders;
  readonly hosts: Hosts;
  readonly catalog: Catalog;
  readonly journal: Journal;
  readonly worktrees: Worktrees;
  readonly changeSets: ChangeSets;
  readonly stores: CheckpointStores;
  readonly checkpointer: Checkpointer;
}

/** The workspace, session and folder whose changes a draft's Changes panel shows. */
export interface ReviewContext extends FolderOwner {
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
  return folder && { ...owner, folder, startBranch: folders.baseBranchOf(owner) };
}

export function getReviewContext(
  { drafts, folders }: Pick<ReviewParts, 'drafts' | 'folders'>,
  draftId: string,
): ReviewContext {
  const { workspaceId, sessionId } = drafts.get(draftId);
  const owner = { workspaceId, sessionId };
  return { ...owner, folder: folders.get(owner), startBranch: folders.baseBranchOf(owner) };
}
