/** A file, and why something was not done with it. */
export interface NamedFile {
  readonly path: string;
  readonly reason: string;
}

export interface ChangedFile {
  readonly path: string;
  /** Set for a rename. */
  readonly oldPath?: string;
  readonly kind: 'created' | 'edited' | 'deleted';
  /** Lines. Null for what is not text. */
  readonly added: number | null;
  readonly removed: number | null;
  /** Why some or all of the change may not be the turn's. A command in it stands in backticks. */
  readonly doubt?: string;
  readonly isUndone?: boolean;
}

/** The most names that one transcript item lists. Its counts include the rest. */
export const listedFiles = 1000;

/** What a turn did to its folder: its own changes, and those that may be its own. */
export interface TurnChanges {
  readonly files: readonly ChangedFile[];
  readonly count: number;
  readonly added: number;
  readonly removed: number;
  /** How many of the files are wholly undone. */
  readonly undone: number;
  /** Whether any of the turn's changes is undone, such as one part of a file. Without it, `undone` tells. */
  readonly hasUndone?: boolean;
  /** What others changed during the turn. It is in none of the counts above. */
  readonly others?: { readonly files: readonly ChangedFile[]; readonly count: number };
  /** The name of a merge or the like that the turn left unfinished in git. */
  readonly operation?: string;
  /** The files in which the turn took back edits of the user's. */
  readonly takenBack?: readonly string[];
  /** Why the turn has no closing checkpoint yet. The list is then only what was seen during the turn. */
  readonly problem?: string;
  readonly uncovered: readonly NamedFile[];
  /** False once its checkpoints are gone, and in a copy of the session. */
  readonly canUndo: boolean;
}

/** What an undo, a redo or a rewind did. */
export interface Restoration {
  readonly paths: readonly string[];
  readonly count: number;
  readonly leftAlone: readonly NamedFile[];
}

/** A `revert` is of one file or hunk, and an `apply` carries a worktree's work into its project. */
export const restoringKinds = ['undo', 'redo', 'revert', 'unrevert', 'apply', 'unapply'] as const;
export type RestoringKind = (typeof restoringKinds)[number];

export const restoringWords: Record<RestoringKind, string> = {
  undo: 'Undone',
  redo: 'Redone',
  revert: 'Reverted',
  unrevert: 'Revert undone',
  apply: 'Applied to the project',
  unapply: 'Taken back out of the project',
};

/** These write to the project's folder, and all others to the session's own. */
export function isAboutProject(kind: string): kind is 'apply' | 'unapply' {
  return kind === 'apply' || kind === 'unapply';
}

export function isRestoring(kind: string): kind is RestoringKind {
  return restoringKinds.some((one) => one === kind);
}

export type UndoTarget =
  /** With no turn named, the last one that has something to undo. */
  | { readonly kind: 'undo'; readonly turnId?: string; readonly ofOthers?: boolean }
  /** `rewindAt` is a rewind's position, and stands for all the turns that it folded. */
  | {
      readonly kind: 'redo';
      readonly turnId?: string;
      readonly ofOthers?: boolean;
      readonly rewindAt?: number;
    }
  | { readonly kind: 'unrevert' | 'unapply'; readonly ledgerId: string }
  | { readonly kind: 'apply' }
  /** With no message named, the last one. */
  | { readonly kind: 'rewind'; readonly position?: number };

export interface PlannedFile {
  readonly path: string;
  /** Set for a rename, which is ticked as one. */
  readonly oldPath?: string;
  readonly action: 'restore' | 'merge' | 'overwrite' | 'delete' | 'rename' | 'none';
  /** Why it is not ticked at first. */
  readonly caution: string | null;
  /** What is there now is not stored, so it cannot be ticked at all. */
  readonly isBlocked: boolean;
  /** Names the file as it is now and as it would become. */
  readonly token: string;
  /** Set if all of its changes are uncertain: the heading of its group, which is also its caution. */
  readonly group?: string;
  /** Set if it has uncertain changes beside the turn's own. Ticking their group adds them. */
  readonly rest?: Pick<PlannedFile, 'action' | 'token'> & { readonly group: string };
  /** It is undone only together with the abort of the preview's `operation`. */
  readonly isFromOperation?: boolean;
}

export interface UndoPreview {
  /** It names its turn or its message. */
  readonly target: UndoTarget;
  /** The beginning of the message that the target names. */
  readonly message: string;
  readonly files: readonly PlannedFile[];
  /** What the turn began in git and left under way, such as `merge`. By default it is aborted. */
  readonly operation: string | null;
  readonly notes: readonly string[];
  /** The turns that are at work in the folder. */
  readonly running: readonly {
    readonly sessionId: string;
    readonly turnId: string;
    readonly title: string;
  }[];
}

/** An undo that a crash or a lost connection cut short. */
export interface UnfinishedUndo {
  readonly id: string;
  readonly sessionId: string;
  readonly workspaceId: string;
  readonly title: string;
  readonly kind: RestoringKind | 'rewind' | 'undo-rewind';
  readonly files: number;
}

/** What the checkpoints of one project, or of all chats, take on disk. */
export interface CheckpointUsage {
  readonly workspaceId: string;
  readonly bytes: number;
  readonly isOn: boolean;
}

/**
 * What a turn is waiting for in its folder: an undo, the closing checkpoint of the turn before, its own
 * opening checkpoint, or the look before a tool call.
 */
export type FileWait = 'undo' | 'closing' | 'opening' | 'call';
