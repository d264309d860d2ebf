/** What a new worktree starts with. */
export interface WorktreePlan {
  /** A branch of the project. Null is whatever the project is on at the first message. */
  readonly from: string | null;
  readonly takesUncommitted: boolean;
}

export const plainWorktree: WorktreePlan = { from: null, takesUncommitted: false };

export type WorksIn = 'project' | WorktreePlan;

/** What a draft's choice comes to. With none made, the project's setting decides. */
export function planOf(chosen: WorksIn | undefined, isDefault: boolean): WorktreePlan | null {
  if (chosen === undefined) return isDefault ? plainWorktree : null;
  return chosen === 'project' ? null : chosen;
}

export const branchPrefix = 'holdfast/';

/** For where room is short. */
export function withoutPrefix(branch: string): string {
  return branch.startsWith(branchPrefix) ? branch.slice(branchPrefix.length) : branch;
}

export interface SessionWorktree {
  readonly id: string;
  /** These two are null until it is first made. */
  readonly branch: string | null;
  readonly path: string | null;
  /** False too while it is put away. */
  readonly isPresent: boolean;
  /** Its set-up has not succeeded, or what that made is gone. */
  readonly lacksSetUp: boolean;
}

/** What a new worktree of a project can start from. */
export interface WorktreeOffer {
  /** Why there can be none. */
  readonly obstacle: string | null;
  readonly branch: string | null;
  /** The other branches, the most recent first. */
  readonly others: readonly string[];
}

export interface ListedWorktree extends SessionWorktree {
  readonly workspaceId: string;
  /** Of one of its sessions. Null if all are deleted. */
  readonly title: string | null;
}

/** A process that still uses a worktree's folder. */
export interface Occupant {
  readonly id: string;
  readonly command: string;
  /** One of the worktree's sessions started it, so the removal ends it. Any other is left running. */
  readonly isOwned: boolean;
}

/** Why a worktree was not removed. Unless there is an `obstacle`, the user can agree to the losses. */
export interface RemovalQuestion {
  readonly worktree: SessionWorktree;
  /** The session has not been archived or deleted, and waits for the answer. */
  readonly holdsSession: boolean;
  readonly obstacle: string | null;
  /** Work that is neither in a commit nor in the project's folder, and that no session would be left to bring back. */
  readonly unsaved: readonly string[];
  readonly occupants: readonly Occupant[];
  /** What checkpoints do not cover. */
  readonly unstored: readonly { readonly path: string; readonly bytes: number }[];
}

/** The ways on from a worktree that cannot be entered. */
export const worktreeRepairs = ['remake', 'relink', 'start-plainly', 'use-project'] as const;
export type WorktreeRepair = (typeof worktreeRepairs)[number];
