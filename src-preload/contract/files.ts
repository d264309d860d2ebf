import type { Conflict } from './conflicts';

/** Replaces `from` up to `to` with `text`. Positions count each line end as one character, as the editor does. */
export type Splice = readonly [from: number, to: number, text: string];

/** An unsaved edit. `base` is the file's text when the edit began, with its own line ends. */
export interface FileEdit {
  readonly id: string;
  readonly revision: number;
  readonly base: string;
  readonly splices: readonly Splice[];
}

export type FileView =
  /** `readOnly` says why the text cannot be edited. */
  | { readonly kind: 'text'; readonly text: string; readonly readOnly: string | null }
  | { readonly kind: 'image'; readonly url: string; readonly size: number }
  /** The file cannot be shown, or does not exist. */
  | { readonly kind: 'none'; readonly reason: string };

export interface FileOnDisk {
  /** Changes whenever the file does. */
  readonly stamp: string;
  readonly view: FileView;
}

export interface OpenedFile extends FileOnDisk {
  readonly edit: FileEdit | null;
}

export type SaveOutcome =
  /** Nothing was written. */
  | { readonly kind: 'conflicts'; readonly conflicts: readonly Conflict[] }
  | {
      readonly kind: 'saved';
      /** The base with the edit applied. It differs from the file if changes on disk were merged in. */
      readonly edited: string;
      readonly wasMerged: boolean;
      /** The change set by which the save can be undone, if there is one. */
      readonly ledgerId: string | null;
    };

export interface TreeEntry {
  readonly path: string;
  readonly isFolder: boolean;
}

export interface FolderView {
  readonly entries: readonly TreeEntry[];
  /** The files that have unsaved edits. */
  readonly unsaved: readonly string[];
}

export interface LineMatch {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

/** The turn that added or removed a line. */
export interface LineAuthor {
  readonly sessionId: string;
  readonly message: string;
  /** Where the turn begins in the transcript. Null if a rewind has hidden the turn. */
  readonly position: number | null;
}
