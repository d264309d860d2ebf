export interface WorktreePlan {
  /** The branch to start from. Null means the project's current branch at the first message. */
  readonly from: string | null;
  /** Set if `from` is a branch of this remote. */
  readonly remote?: string;
  readonly takesUncommitted: boolean;
}

export const defaultWorktreePlan: WorktreePlan = { from: null, takesUncommitted: false };

export type WorksIn = 'project' | WorktreePlan;

/** Returns null for the project folder. If the user chose nothing, the project's setting decides. */
export function planOf(chosen: WorksIn | undefined, isDefault: boolean): WorktreePlan | null {
  if (chosen === undefined) return isDefault ? defaultWorktreePlan : null;
  return chosen === 'project' ? null : chosen;
}

export const branchPrefix = 'holdfast/';

export function withoutPrefix(branch: string): string {
  return branch.startsWith(branchPrefix) ? branch.slice(branchPrefix.length) : branch;
}

export interface SessionWorktree {
  readonly id: string;
  /** `branch` and `path` are null until the worktree is first created. */
  readonly branch: string | null;
  readonly path: string | null;
  /** False before the worktree is created, and while it is archived. */
  readonly isPresent: boolean;
  /** The set-up command has not succeeded, or the files that it created are gone. */
  readonly lacksSetUp: boolean;
  /** Its code came from a remote branch, and the user has not yet agreed to give that code their secrets or to run it. */
  readonly isUntrusted: boolean;
}

/** What a new worktree of a project can start from. */
export interface WorktreeOffer {
  /** Why no worktree can be created. */
  readonly obstacle: string | null;
  readonly branch: string | null;
  /** The other branches, the most recent first. */
  readonly others: readonly string[];
  /** The remote branches that have no local branch of the same name. */
  readonly remote: readonly { readonly remote: string; readonly name: string }[];
}

export interface ListedWorktree extends SessionWorktree {
  readonly workspaceId: string;
  /** The title of one of the worktree's sessions. Null if they are all deleted. */
  readonly title: string | null;
}

/** A process that still uses a folder. */
export interface Occupant {
  readonly id: string;
  readonly command: string;
  /** The process belongs to one of the folder's sessions or terminals, so removal stops it. Others keep running. */
  readonly isOwned: boolean;
}

/**
 * Why a worktree was not removed, or why a chat was not archived or deleted. Unless there is an `obstacle`,
 * the user can agree to the losses.
 */
export interface RemovalQuestion {
  /** The id of the worktree, or of the chat. */
  readonly folderId: string;
  readonly worktree: SessionWorktree | null;
  /** Archiving or deleting the session waits for the user's answer. */
  readonly holdsSession: boolean;
  readonly obstacle: string | null;
  /** Work that is in no commit and not in the project folder, and that no session could restore. */
  readonly unsaved: readonly string[];
  readonly occupants: readonly Occupant[];
  /** Files that checkpoints do not cover. */
  readonly unstored: readonly { readonly path: string; readonly bytes: number }[];
}

/** The possible repairs for a worktree that cannot be used. */
export const worktreeRepairs = ['remake', 'relink', 'start-plainly', 'use-project'] as const;
export type WorktreeRepair = (typeof worktreeRepairs)[number];
