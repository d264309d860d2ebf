import type { Conflict } from './conflicts';

/** A file that was skipped, with the reason. */
export interface NamedFile {
  readonly path: string;
  readonly reason: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly oldPath?: string;
  readonly kind: 'created' | 'edited' | 'deleted';
  /** Line counts, or null for a binary file. */
  readonly added: number | null;
  readonly removed: number | null;
  /** Why the change may not have been made by the turn. Commands are quoted in backticks. */
  readonly doubt?: string;
  readonly isUndone?: boolean;
}

/** The maximum number of files listed in one transcript item. Its counts still cover all files. */
export const maxListedFiles = 1000;

/** The changes that a turn made to its folder, including those that it only may have made. */
export interface TurnChanges {
  readonly files: readonly ChangedFile[];
  readonly count: number;
  readonly added: number;
  readonly removed: number;
  /** How many of the files are wholly undone. */
  readonly undone: number;
  /** True if anything is undone, even part of a file. If absent, use `undone > 0`. */
  readonly hasUndone?: boolean;
  /** Changes that others made during the turn. The counts above exclude them. */
  readonly others?: { readonly files: readonly ChangedFile[]; readonly count: number };
  /** The git operation, such as a merge, that the turn left unfinished. */
  readonly operation?: string;
  /** The files in which the turn reverted the user's edits. */
  readonly takenBack?: readonly string[];
  /** Why the closing checkpoint failed. `files` then lists only the changes seen during the turn. */
  readonly problem?: string;
  readonly uncovered: readonly NamedFile[];
  /** False once the turn's checkpoints are deleted, and in a copy of the session. */
  readonly canUndo: boolean;
}

export interface Restoration {
  readonly paths: readonly string[];
  readonly count: number;
  readonly leftAlone: readonly NamedFile[];
}

/** A `revert` affects one file or hunk. An `apply` copies a worktree's changes into its project. */
export const restoringKinds = [
  'undo',
  'redo',
  'revert',
  'unrevert',
  'apply',
  'unapply',
  'unsave',
] as const;
export type RestoringKind = (typeof restoringKinds)[number];

export const restoringWords: Record<RestoringKind, string> = {
  undo: 'Undone',
  redo: 'Redone',
  revert: 'Reverted',
  unrevert: 'Revert undone',
  apply: 'Applied to the project',
  unsave: 'Save undone',
  unapply: 'Taken back out of the project',
};

/** These two kinds write to the project folder. All others write to the session's folder. */
export function isAboutProject(kind: string): kind is 'apply' | 'unapply' {
  return kind === 'apply' || kind === 'unapply';
}

export function isRestoring(kind: string): kind is RestoringKind {
  return restoringKinds.some((one) => one === kind);
}

export type UndoTarget =
  /** `turnId` defaults to the last turn that has something to undo. */
  | { readonly kind: 'undo'; readonly turnId?: string; readonly ofOthers?: boolean }
  /** `rewindAt` is the position of a rewind, and selects all the turns that it hid. */
  | {
      readonly kind: 'redo';
      readonly turnId?: string;
      readonly ofOthers?: boolean;
      readonly rewindAt?: number;
    }
  | { readonly kind: 'unrevert' | 'unapply' | 'unsave'; readonly ledgerId: string }
  | { readonly kind: 'apply' }
  /** `position` defaults to the last message. */
  | { readonly kind: 'rewind'; readonly position?: number };

export interface PlannedFile {
  readonly path: string;
  /** Set for a rename. Both paths share one checkbox. */
  readonly oldPath?: string;
  readonly action: 'restore' | 'merge' | 'resolve' | 'delete' | 'rename' | 'none';
  /** Why the file starts unticked. */
  readonly caution: string | null;
  /** The user resolves these before the file is written. The file's other changes go through. */
  readonly conflicts?: readonly Conflict[];
  /** The file's current content is not backed up, so the file cannot be ticked. */
  readonly isBlocked: boolean;
  /** A hash of the file's current version and of the changes to it. */
  readonly token: string;
  /** Set if all the file's changes are uncertain. It is the group's heading, and equals `caution`. */
  readonly group?: string;
  /** Set if the file also has uncertain changes. Ticking their group includes them. */
  readonly rest?: Pick<PlannedFile, 'action' | 'token'> & { readonly group: string };
  /** The file can be undone only if the preview's git `operation` is aborted too. */
  readonly isFromOperation?: boolean;
}

export interface UndoPreview {
  /** The requested target, with its turn or message filled in. */
  readonly target: UndoTarget;
  /** The beginning of the message that the target names. */
  readonly message: string;
  readonly files: readonly PlannedFile[];
  /** The git operation, such as `merge`, that the turn left unfinished. By default it is aborted. */
  readonly operation: string | null;
  readonly notes: readonly string[];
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

/** The disk space used by the checkpoints of one project, or of all chats. */
export interface CheckpointUsage {
  readonly workspaceId: string;
  readonly bytes: number;
  readonly isOn: boolean;
}

/**
 * What a turn is waiting for: an undo, the previous turn's closing checkpoint, its own opening checkpoint, or
 * the scan of the folder before a tool call.
 */
export type FileWait = 'undo' | 'closing' | 'opening' | 'call';
