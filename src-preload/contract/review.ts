export type Scope =
  /** With no turn named, the last one that changed a file, or the one that is running. */
  | { readonly kind: 'turn'; readonly turnId?: string }
  | { readonly kind: 'session' | 'uncommitted' | 'branch' };

export interface LineTotals {
  readonly added: number;
  readonly removed: number;
}

export interface FileSide {
  /** Its content's id in git or in a store of checkpoints. For a file on disk, its size and time. */
  readonly id: string;
  /** Its permission bits, or git's number for a symlink or a submodule. */
  readonly mode: number;
}

export const specialModes = { link: 0o120000, submodule: 0o160000 } as const;

/** What it takes to read a file's diff. */
export interface FilePair {
  readonly path: string;
  /** The store that holds both sides. With none, the project's git has one and the disk the other. */
  readonly storeId?: string;
  readonly before: FileSide | null;
  readonly after: FileSide | null;
}

/** A file as it is on disk, compared with nothing. */
export function asItIs(path: string, side: FileSide = { id: '0', mode: 0 }): FilePair {
  return { path, before: side, after: side };
}

export interface ReviewedFile extends FilePair {
  readonly oldPath?: string;
  /** Lines. Null for what git does not take for text. */
  readonly added: number | null;
  readonly removed: number | null;
  /**
   * Set if `after` is not the file as it is now, because the change is undone or later ones lie over
   * it. An `unchanged` file is listed only because the user asked to see it.
   */
  readonly state?: 'undone' | 'superseded' | 'unchanged';
  /** Why some or all of the change may not be the session's. */
  readonly doubt?: string;
  readonly isGenerated?: boolean;
  /** The submodule that it lies in. It can be committed only there. */
  readonly submodule?: string;
}

/** Differs whenever the file's diff does. */
export function versionOf({ before, after }: FilePair): string {
  return [before?.id, before?.mode, after?.id, after?.mode].join(' ');
}

export interface BinarySide {
  readonly size: number;
  /** A `data:` address, if it is an image that can be shown. */
  readonly image: string | null;
}

export type FileContent =
  /** `body` is in the form of `diff.ts`. Hunks of a text that `isRecoded` cannot be reverted alone. */
  | {
      readonly kind: 'text';
      readonly body: string;
      readonly isRecoded?: boolean;
      /** The file is not UTF-8, and each byte that does not decode stands as its number, such as `‹E9›`. */
      readonly showsBytes?: boolean;
    }
  | {
      readonly kind: 'binary';
      readonly before: BinarySide | null;
      readonly after: BinarySide | null;
    }
  /** It is past the size that was asked for. */
  | { readonly kind: 'large' };

/** The project's repository, as far as committing and pushing go. */
export interface RepositoryState {
  /** Null for a detached HEAD. */
  readonly branch: string | null;
  /** Why nothing can be committed or pushed now. */
  readonly obstacle: string | null;
  readonly hasCommits: boolean;
  readonly remote: string | null;
  /** The commits that the remote's branch lacks. Null if it has no such branch. */
  readonly unpushed: number | null;
  readonly isPushed: boolean;
  /** The branch that this one is compared with, such as `origin/main`. */
  readonly base: string | null;
}

export interface Listing {
  readonly repository: RepositoryState | null;
  /** Why the scope has nothing to show. */
  readonly problem: string | null;
  readonly digest: string;
  /**
   * A list of `ReviewedFile`, as JSON: the bridge takes a tenth of a second to copy 5,000 objects. Null
   * if the asker has the files with this digest already.
   */
  readonly files: string | null;
}

export interface ReviewedTurn extends LineTotals {
  readonly turnId: string;
  /** The beginning of its message. */
  readonly message: string;
  readonly isRunning: boolean;
}

/** What can be said of a folder without running git. */
export interface ChangeSummary {
  readonly branch: string | null;
  /** Those with changes, the newest first. Their totals leave out what is undone. */
  readonly turns: readonly ReviewedTurn[];
  /** The turns that began at a commit, and whose opening checkpoint is kept. */
  readonly retriable: readonly string[];
  /** The folder is a worktree that was deleted outside Holdfast. */
  readonly isGone: boolean;
}

export const blankSummary: ChangeSummary = {
  branch: null,
  turns: [],
  retriable: [],
  isGone: false,
};

/** What is kept of one draft's review. */
export interface KeptReview {
  readonly scope: Scope | null;
  /** Each is a path and the version of it that was viewed. */
  readonly viewed: readonly string[];
}

export interface CommitDraft {
  readonly message: string;
  /** The user wrote the message. Otherwise it is only a suggestion. */
  readonly isKept: boolean;
  readonly files: readonly ReviewedFile[];
  readonly repository: RepositoryState;
}

export interface PanelLayout {
  readonly isOpen: boolean;
  readonly width: number;
  readonly fillsWindow: boolean;
  readonly listsFiles: boolean;
  readonly isSplit: boolean;
  readonly wraps: boolean;
  readonly ignoresSpace: boolean;
}

export const initialPanel: PanelLayout = {
  isOpen: false,
  width: 560,
  fillsWindow: false,
  listsFiles: true,
  isSplit: false,
  wraps: true,
  ignoresSpace: false,
};

export interface Comment {
  readonly id: string;
  readonly path: string;
  /** `old` for one on removed lines. */
  readonly side: 'old' | 'new';
  /** The number of the first of its lines, where they were last seen. */
  readonly line: number;
  readonly code: readonly string[];
  /** The removed lines that were chosen together with its code. */
  readonly replaced: readonly string[];
  /** The three lines above its code and the three below, which tell it from code that is alike. */
  readonly around: readonly string[];
  readonly text: string;
  /** It is still being written. */
  readonly isOpen: boolean;
  /** Its code is no longer in the file. */
  readonly isOutdated: boolean;
}

export function linesOf({ side, line, code }: Pick<Comment, 'side' | 'line' | 'code'>): string {
  const lines = code.length > 1 ? `lines ${line}–${line + code.length - 1}` : `line ${line}`;
  return side === 'old' ? `removed ${lines}` : lines;
}
