/** A file, and why something was not done with it. */
export interface NamedFile {
  readonly path: string;
  readonly reason: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly kind: 'created' | 'edited' | 'deleted';
  /** Lines. Null for what is not text. */
  readonly added: number | null;
  readonly removed: number | null;
  readonly isUndone?: boolean;
}

/** The most names that one transcript item lists. Its counts include the rest. */
export const listedFiles = 1000;

/** What a turn did to its folder. */
export interface TurnChanges {
  readonly files: readonly ChangedFile[];
  readonly count: number;
  readonly added: number;
  readonly removed: number;
  readonly undone: number;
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
  | { readonly kind: 'undo' | 'redo'; readonly turnId?: string }
  | { readonly kind: 'unrevert' | 'unapply'; readonly ledgerId: string }
  | { readonly kind: 'apply' }
  /** With no message named, the last one. */
  | { readonly kind: 'rewind'; readonly position?: number };

export interface PlannedFile {
  readonly path: string;
  readonly action: 'restore' | 'merge' | 'overwrite' | 'delete' | 'none';
  /** Why it is not ticked at first. */
  readonly caution: string | null;
  /** What is there now is not stored, so it cannot be ticked at all. */
  readonly isBlocked: boolean;
  /** Names the file as it is now and as it would become. */
  readonly token: string;
}

export interface UndoPreview {
  /** It names its turn or its message. */
  readonly target: UndoTarget;
  /** The beginning of the message that the target names. */
  readonly message: string;
  readonly files: readonly PlannedFile[];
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
