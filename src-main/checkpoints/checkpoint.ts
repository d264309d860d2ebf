import { GitError } from '../git/git';
import { linkMode } from '../hosts/disk';

/** One state of a file: its content's id in the store, and its permission bits or `linkMode`. */
export interface Version {
  readonly id: string;
  readonly mode: number;
}

export interface LeftOut {
  readonly reason: 'large' | 'ignored' | 'unreadable' | 'repository' | 'own' | 'limit';
  /** A file's size and mtime, which reveal a change without storing the file. Folders have no stamp. */
  readonly stamp?: string;
}

/** A folder at one moment: a git tree in the store, plus the details that a git tree cannot record. */
export interface Checkpoint {
  readonly tree: string;
  /** The commit that the folder's repository was at. */
  readonly head: string | null;
  /** The permission bits of most files. Folders and executables add an execute bit for each read bit. */
  readonly usualMode: number;
  readonly otherModes: ByPath<number>;
  /** Folders that exist but may be missing from the tree, because git does not record empty folders. */
  readonly folders: readonly string[];
  /** The paths that exist but are not stored. A folder's entry covers everything inside the folder. */
  readonly leftOut: ByPath<LeftOut>;
}

/** The short form of a checkpoint that is kept in the database. `OpenStore.load` restores the full form. */
export interface SavedCheckpoint extends Pick<Checkpoint, 'tree' | 'head'> {
  /** The id of a blob that holds the other fields as JSON. Null if they equal those of `emptyCheckpoint`. */
  readonly details: string | null;
}

export interface StoredCheckpoint {
  readonly storeId: string;
  readonly checkpoint: Checkpoint;
}

/** The objects in a store that are still referenced, and so must survive pruning. */
export interface Needs {
  readonly trees: readonly string[];
  readonly contents: readonly string[];
}

/** Pairs are used instead of an object, because a file may be named `constructor` or `__proto__`. */
export type ByPath<Value> = readonly (readonly [string, Value])[];

export const emptyTree = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export const emptyCheckpoint: Checkpoint = {
  tree: emptyTree,
  head: null,
  usualMode: 0o644,
  otherModes: [],
  folders: [],
  leftOut: [],
};

export function isSameVersion(a: Version | null, b: Version | null): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function withExecuteBits(mode: number): number {
  return mode | ((mode & 0o444) >> 2);
}

/** Adjusts permission bits to match a git mode, which only marks symlinks and executables. */
export function withGitMode(mode: number | undefined, gitMode: string): number {
  if (parseInt(gitMode, 8) === linkMode) return linkMode;
  const bits = mode === undefined || mode === linkMode ? emptyCheckpoint.usualMode : mode;
  const isExecutable = (parseInt(gitMode, 8) & 0o100) !== 0;
  if (isExecutable === ((bits & 0o100) !== 0)) return bits;
  return isExecutable ? withExecuteBits(bits) : bits & ~0o111;
}

const modeMaps = new WeakMap<ByPath<number>, ReadonlyMap<string, number>>();

/** Returns `otherModes` as a map, cached because successive checkpoints usually share one array. */
export function otherModesOf({ otherModes }: Checkpoint): ReadonlyMap<string, number> {
  const modes = modeMaps.get(otherModes) ?? new Map(otherModes);
  modeMaps.set(otherModes, modes);
  return modes;
}

/** Returns a function that gives a path's real permission bits, given the path's mode in the git tree. */
export function modesIn(checkpoint: Checkpoint) {
  const { usualMode } = checkpoint;
  const others = otherModesOf(checkpoint);
  return (path: string, treeMode: string): number => {
    if (treeMode === '120000') return linkMode;
    return others.get(path) ?? (treeMode === '100644' ? usualMode : withExecuteBits(usualMode));
  };
}

/** Checkpoints cannot be taken in this folder, for a reason that will apply to later turns too. */
export class CheckpointsUnavailableError extends Error {}

export class NoRoomError extends Error {}

export class DamagedStoreError extends Error {
  constructor() {
    super('A stored version of a file is missing or damaged, so nothing was changed.');
  }
}

/** A git command failed in a store, and not in the user's repository. */
export class StoreGitError extends GitError {}

/** Whether a failure justifies checking the whole store for damage, which can take a while. */
export function suggestsDamage(error: unknown): boolean {
  const hasOtherCause = /No space left|quota exceeded|Permission denied|Read-only|\.lock/;
  return (
    error instanceof DamagedStoreError ||
    (error instanceof StoreGitError && !hasOtherCause.test(error.message))
  );
}

/** Retries once after a failure that suggests damage. `CheckpointStores` repairs the store in between. */
export function retryingAfterRepair<Value>(work: () => Promise<Value>): Promise<Value> {
  return work().catch((error: unknown) => {
    if (!suggestsDamage(error)) throw error;
    return work();
  });
}
