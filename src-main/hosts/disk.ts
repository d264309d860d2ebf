import { childOf, nameOf, parentOf } from '../base/relative-paths';
import { sha256 } from '../base/sha256';

/** The mode that git uses for a symlink. */
export const linkMode = 0o120000;

export interface FileInfo {
  readonly kind: 'file' | 'link' | 'folder' | 'other';
  readonly mode: number;
  readonly size: number;
  readonly modifiedAt: number;
  /** The ctime: when the content, mode or name last changed. No program can set this time. */
  readonly changedAt: number;
  readonly isReadable: boolean;
}

/** A file's content and mode. For a symlink, `mode` is `linkMode` and `bytes` is the target. */
export interface Entry {
  readonly bytes: Buffer;
  readonly mode: number;
}

/** How far a host's clock is ahead of this machine's, give or take `errorMs`. */
export interface ClockOffset {
  readonly aheadMs: number;
  readonly errorMs: number;
}

export interface TextQuery {
  /** A regular expression. */
  readonly pattern: string;
  readonly glob?: string;
  readonly path: string;
}

/**
 * Every file operation on a host, local or remote.
 *
 * Methods that take one absolute path follow symlinks, as any program would. Methods that take a
 * `folder` and relative paths see files exactly as they are stored, which checkpoints and undo need:
 * they report a symlink as a symlink, and never read or write through one.
 */
export interface Disk {
  /** The user's home folder, and Holdfast's own folder on this host, which may not exist yet. */
  places(): Promise<{ readonly home: string; readonly own: string }>;

  kindOf(path: string): Promise<'file' | 'folder' | null>;
  /**
   * Resolves symlinks and returns the path relative to the folder, with `/` separators, or null if it is
   * outside. The path does not have to exist.
   */
  placeIn(folder: string, path: string): Promise<string | null>;
  /** The files under a folder that version control does not ignore, relative to it. */
  listFiles(folder: string): Promise<string[]>;
  /** Returns matching lines as `file:line:text`. Very long results are truncated. */
  search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]>;
  /** Returns null if the file is missing. Throws if it is too large or is not a regular file. */
  readFile(path: string, maxBytes: number): Promise<Buffer | null>;
  /**
   * Replaces a file atomically, keeping its mode and following symlinks. Creates missing parent folders, but
   * never `sessionFolder` itself.
   */
  writeFile(path: string, bytes: Uint8Array, sessionFolder: string): Promise<void>;
  /** Overwrites a file at `to`, but throws if `to` is a folder. */
  rename(from: string, to: string): Promise<void>;
  /** Copies a local file to where an agent on this host can read it, and returns the new path. */
  stage(localFile: string, key: string, name: string): Promise<string>;
  /** Returns a path on this host for a local file or folder. Only a remote host needs a copy. */
  share(localPath: string): Promise<string>;

  /** Runs `lstat` on each path. Paths that do not exist are left out. */
  inspect(folder: string, paths: readonly string[]): Promise<Map<string, FileInfo>>;
  /** Lists the direct children of the subfolders. A missing subfolder counts as empty. */
  list(folder: string, subfolders: readonly string[]): Promise<string[]>;
  /** Returns null for a missing path or a folder. Throws for a special file or one that is too large. */
  read(folder: string, path: string, maxBytes: number): Promise<Entry | null>;
  /**
   * Atomically replaces a file or symlink, or deletes it if `entry` is null. With `syncsLater`, the write is
   * durable only after `sync`, which is much faster for many files.
   */
  put(folder: string, path: string, entry: Entry | null, syncsLater?: boolean): Promise<void>;
  /** Like `put` for a regular file, but returns false and changes nothing unless the file has `expected`. */
  putIfUnchanged(
    folder: string,
    path: string,
    expected: Buffer | null,
    entry: Entry,
  ): Promise<boolean>;
  sync(folder: string): Promise<void>;
  /** Does nothing if the path exists. Without `mode`, the folder gets the system's default. */
  makeFolder(folder: string, path: string, mode?: number): Promise<void>;
  /** Does nothing if the folder is not empty. */
  removeFolder(folder: string, path: string): Promise<void>;
  /** Creates a folder and its parents, accessible only to the user. */
  makeTree(folder: string): Promise<void>;
  removeTree(folder: string): Promise<void>;
  /** Recreates the parent of `to` as an empty private folder, then copies `from`, if any, with its mtime. */
  copyIntoEmptyFolder(from: string, to: string): Promise<void>;
  copyInto(folder: string, paths: readonly string[], other: string): Promise<void>;
  freeBytes(folder: string): Promise<number>;
  clockOffset(): Promise<ClockOffset>;
}

/**
 * Returns how many milliseconds a file's timestamp can lag behind the actual write. Linux stamps files from a
 * clock that ticks every 10 ms at worst, and some file systems store only whole seconds.
 */
export function timestampResolutionOf(fileTime: number): number {
  return fileTime % 1000 === 0 ? 1000 : 10;
}

/** A cheap fingerprint that detects changes to a file without reading it. */
export function stampOf({ size, modifiedAt }: FileInfo): string {
  return `${size}:${Math.abs(modifiedAt)}`;
}

/** The name is derived from the path, so that a temporary file left by a crash can be found again. */
export function temporaryPathFor(path: string): string {
  return childOf(parentOf(path), `.holdfast-${sha256(nameOf(path)).slice(0, 16)}.tmp`);
}

const kinds = new Map<number, FileInfo['kind']>([
  [0o100000, 'file'],
  [0o040000, 'folder'],
  [linkMode, 'link'],
]);

export function kindAndMode(statMode: number): Pick<FileInfo, 'kind' | 'mode'> {
  const kind = kinds.get(statMode & 0o170000) ?? 'other';
  return { kind, mode: kind === 'link' ? linkMode : statMode & 0o7777 };
}

export const diskRefusals = {
  noParent: 'Its folder is missing, or is a symlink.',
  folder: 'A folder is in its place.',
  irregular: 'It is too large, or is not a regular file.',
};
