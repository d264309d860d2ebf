import { childOf, nameOf, parentOf } from '../base/relative-paths';
import { sha256 } from '../base/sha256';

/** Stands for a symlink where a file has its permission bits. It is git's number for one. */
export const linkMode = 0o120000;

export interface FileInfo {
  readonly kind: 'file' | 'link' | 'folder' | 'other';
  readonly mode: number;
  readonly size: number;
  readonly modifiedAt: number;
  /** When its content, mode or name last changed. No program can set this time. */
  readonly changedAt: number;
  readonly isReadable: boolean;
}

/** A file, or with `linkMode` a symlink, whose bytes are its target. */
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
  /** The file or folder to search. */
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
   * Where a path lies in a folder once symlinks are resolved, with `/` between names. Null if it lies
   * outside. It need not exist yet.
   */
  placeIn(folder: string, path: string): Promise<string | null>;
  /** The files under a folder that version control does not ignore, relative to it. */
  listFiles(folder: string): Promise<string[]>;
  /** Matching lines as `file:line:text`, up to a bounded amount. */
  search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]>;
  /** Null if there is no such file. Refuses what is not a regular file, or is larger than this. */
  readFile(path: string, maxBytes: number): Promise<Buffer | null>;
  /**
   * Replaces a file in one step, so that a kill or a full disk leaves it as it was. It keeps its mode,
   * and a symlink is followed. Missing folders are made, but never `sessionFolder` itself.
   */
  writeFile(path: string, bytes: Uint8Array, sessionFolder: string): Promise<void>;
  /** Replaces a file at `to`, and refuses a folder there. */
  rename(from: string, to: string): Promise<void>;
  /** Copies a file of this machine to where an agent can read it, and returns that path. */
  stage(localFile: string, key: string, name: string): Promise<string>;
  /** The path at which an agent finds a file or folder of this machine, copied only if it must be. */
  share(localPath: string): Promise<string>;

  /** Those of the paths that exist. Their last names are not followed. */
  inspect(folder: string, paths: readonly string[]): Promise<Map<string, FileInfo>>;
  /** What lies directly in these subfolders. A subfolder that has vanished is empty. */
  list(folder: string, subfolders: readonly string[]): Promise<string[]>;
  /** Null if nothing or a folder is there. Refuses a larger file, and a device or the like. */
  read(folder: string, path: string, maxBytes: number): Promise<Entry | null>;
  /**
   * Puts an entry in another's place in one step, by way of `temporaryBeside`. Null removes it.
   * With `syncsLater`, the write is durable only after `sync`, which is much quicker for many files.
   */
  put(folder: string, path: string, entry: Entry | null, syncsLater?: boolean): Promise<void>;
  /** Makes all writes to the folder's file system durable. */
  sync(folder: string): Promise<void>;
  /** Leaves one that exists as it is. With no mode it gets the system's default. */
  makeFolder(folder: string, path: string, mode?: number): Promise<void>;
  /** Leaves one that is not empty as it is. */
  removeFolder(folder: string, path: string): Promise<void>;
  /** Makes a private folder, and those on the way to it. */
  makeTree(folder: string): Promise<void>;
  removeTree(folder: string): Promise<void>;
  /** Empties the private folder that `to` lies in, and copies a file there with its time, if it exists. */
  copyAlone(from: string, to: string): Promise<void>;
  /** Copies files and symlinks as they are to the same paths in another folder, making the folders on the way. */
  copyInto(folder: string, paths: readonly string[], other: string): Promise<void>;
  freeBytes(folder: string): Promise<number>;
  clockOffset(): Promise<ClockOffset>;
}

/**
 * How much later than a file's time its write can have come. Linux stamps files with a clock that moves
 * in ticks of up to 10 ms, and some file systems keep only whole seconds.
 */
export function tickOf(fileTime: number): number {
  return fileTime % 1000 === 0 ? 1000 : 10;
}

/** Stands for a file's content without reading it. */
export function stampOf({ size, modifiedAt }: FileInfo): string {
  return `${size}:${Math.abs(modifiedAt)}`;
}

/** The name follows from the path, so that what a kill leaves behind can be found. */
export function temporaryBeside(path: string): string {
  return childOf(parentOf(path), `.holdfast-${sha256(nameOf(path)).slice(0, 16)}.tmp`);
}

const kinds = new Map<number, FileInfo['kind']>([
  [0o100000, 'file'],
  [0o040000, 'folder'],
  [linkMode, 'link'],
]);

/** Reads the mode that `stat` gives. */
export function kindAndMode(statMode: number): Pick<FileInfo, 'kind' | 'mode'> {
  const kind = kinds.get(statMode & 0o170000) ?? 'other';
  return { kind, mode: kind === 'link' ? linkMode : statMode & 0o7777 };
}

export const diskRefusals = {
  noWay: 'Its folder is missing, or is a symlink.',
  folder: 'A folder is in its place.',
  irregular: 'It is too large, or is not a regular file.',
};
