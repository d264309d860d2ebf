export type Scope =
  /** `turnId` defaults to the running turn, or to the last turn that changed a file. */
  | { readonly kind: 'turn'; readonly turnId?: string }
  /** `viewed` compares each file with the version that the user last marked as viewed. */
  | { readonly kind: 'session' | 'uncommitted' | 'branch' | 'viewed' };

export interface LineTotals {
  readonly added: number;
  readonly removed: number;
}

export interface FileSide {
  /** The object id in git or in a checkpoint store. For a file on disk, the size and mtime. */
  readonly id: string;
  /** The permission bits, or git's mode for a symlink or a submodule. */
  readonly mode: number;
}

export const specialModes = { link: 0o120000, submodule: 0o160000 } as const;

export interface FilePair {
  readonly path: string;
  /** The checkpoint store with both sides. If absent, `before` is in git and `after` is on disk. */
  readonly storeId?: string;
  readonly before: FileSide | null;
  readonly after: FileSide | null;
}

/** A file as it is on disk, compared with nothing. */
export function uncomparedFile(path: string, side: FileSide = { id: '0', mode: 0 }): FilePair {
  return { path, before: side, after: side };
}

export interface ReviewedFile extends FilePair {
  readonly oldPath?: string;
  /** Line counts, or null if git treats the file as binary. */
  readonly added: number | null;
  readonly removed: number | null;
  /** Set if `after` is not the current file, because the change was undone or the file changed again. */
  readonly state?: 'undone' | 'superseded';
  /** Why some or all of the change may not be the session's. */
  readonly doubt?: string;
  readonly isGenerated?: boolean;
  /** The submodule that contains the file. The file can be committed only there. */
  readonly submodule?: string;
}

/** The result changes whenever the file's diff changes. */
export function versionOf({ before, after }: FilePair): string {
  return [before?.id, before?.mode, after?.id, after?.mode].join(' ');
}

export interface BinarySide {
  readonly size: number;
  /** A `data:` URL, if the file is an image that can be shown. */
  readonly image: string | null;
}

export type FileContent =
  /** `body` has the format described in `diff.ts`. If `isRecoded`, single hunks cannot be reverted. */
  | {
      readonly kind: 'text';
      readonly body: string;
      readonly isRecoded?: boolean;
      /** At least one version is not UTF-8. Bytes that do not decode are written like `‹E9›`. */
      readonly showsBytes?: boolean;
    }
  | {
      readonly kind: 'binary';
      readonly before: BinarySide | null;
      readonly after: BinarySide | null;
    }
  /** The file is too large to show. A request with `isAsked` has a higher limit. */
  | { readonly kind: 'large' };

export interface RepositoryState {
  /** Null for a detached HEAD. */
  readonly branch: string | null;
  /** Why nothing can be committed or pushed now. */
  readonly obstacle: string | null;
  readonly hasCommits: boolean;
  readonly remote: string | null;
  /** The number of commits that the remote branch lacks. Null if there is no remote branch. */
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
   * `ReviewedFile[]` as JSON, because the bridge takes 100 ms to copy 5,000 objects. Null if the request's
   * `knownDigest` is still current.
   */
  readonly files: string | null;
}

export interface ReviewedTurn extends LineTotals {
  readonly turnId: string;
  /** The beginning of the turn's message. */
  readonly message: string;
  readonly isRunning: boolean;
}

/** What is known about a folder without running git. */
export interface ChangeSummary {
  readonly branch: string | null;
  /** The running turn and the turns that changed files, newest first. Totals exclude wholly undone files. */
  readonly turns: readonly ReviewedTurn[];
  /** The turns that can be tried again: they began at a commit and still have an opening checkpoint. */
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

/** The saved state of the Changes panel, for one session or for a project's draft. */
export interface SavedReview {
  readonly scope: Scope | null;
  /** Each entry is a path and the file version that was viewed. */
  readonly viewed: readonly string[];
}

export interface CommitDraft {
  readonly message: string;
  /** The user wrote the message. Otherwise it is only a suggestion. */
  readonly isKept: boolean;
  readonly files: readonly ReviewedFile[];
  readonly repository: RepositoryState;
}

export const panelTabs = ['changes', 'files', 'preview'] as const;
export type PanelTab = (typeof panelTabs)[number];

export interface PanelLayout {
  readonly isOpen: boolean;
  readonly tab: PanelTab;
  readonly width: number;
  readonly fillsWindow: boolean;
  readonly listsFiles: boolean;
  readonly isSplit: boolean;
  readonly wraps: boolean;
  readonly ignoresSpace: boolean;
}

export const initialPanel: PanelLayout = {
  isOpen: false,
  tab: 'changes',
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
  /** `old` for a comment on removed lines. */
  readonly side: 'old' | 'new';
  /** The last known line number of the start of `code`. */
  readonly line: number;
  readonly code: readonly string[];
  /** The removed lines that were selected together with `code`. */
  readonly replaced: readonly string[];
  /** Three lines above `code` and three below, used to tell it from identical code elsewhere. */
  readonly around: readonly string[];
  readonly text: string;
  /** The user is still writing the comment. */
  readonly isOpen: boolean;
  /** `code` is no longer in the file. */
  readonly isOutdated: boolean;
}

/** A comment in a message that the user has sent, until the user resolves it. */
export interface SentComment extends Comment {
  /** The message is still queued or held, or its delivery failed. */
  readonly isWaiting: boolean;
}

export function linesOf({ side, line, code }: Pick<Comment, 'side' | 'line' | 'code'>): string {
  const lines = code.length > 1 ? `lines ${line}–${line + code.length - 1}` : `line ${line}`;
  return side === 'old' ? `removed ${lines}` : lines;
}
