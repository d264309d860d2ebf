import { GitError } from '../git/git';
import { linkMode } from '../hosts/disk';

/** One state of a file: its content's id in the store, and its permission bits or `linkMode`. */
export interface Version {
  readonly id: string;
  readonly mode: number;
}

export interface LeftOut {
  readonly reason: 'large' | 'ignored' | 'unreadable' | 'repository' | 'own' | 'limit';
  /** A file's size and time, by which a change is noticed. A folder has none. */
  readonly stamp?: string;
}

/** A folder at one moment: a tree in its store, and what git's trees cannot say. */
export interface Checkpoint {
  readonly tree: string;
  /** The commit that the folder's repository was at. */
  readonly head: string | null;
  /** The mode of most files. Folders and executables have that, and may be run by whoever may read. */
  readonly usualMode: number;
  readonly otherModes: ByPath<number>;
  /** Folders that exist, though the tree may hold nothing of them. */
  readonly folders: readonly string[];
  /** What exists and is not stored. A folder stands for all that it holds. */
  readonly leftOut: ByPath<LeftOut>;
}

/** A checkpoint as a turn's record holds it. `OpenStore.load` gives the rest back. */
export interface SavedCheckpoint extends Pick<Checkpoint, 'tree' | 'head'> {
  /** The id, in the store, of the other fields as JSON. Null if they are those of an empty folder. */
  readonly details: string | null;
}

export interface StoredCheckpoint {
  readonly storeId: string;
  readonly checkpoint: Checkpoint;
}

/** The objects of a store that something still refers to. */
export interface Needs {
  readonly trees: readonly string[];
  readonly contents: readonly string[];
}

/** Entries, not an object: a file may be named `constructor` or `__proto__`. */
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

export function runnable(mode: number): number {
  return mode | ((mode & 0o444) >> 2);
}

/** A file's permission bits, made to agree with a mode of git's, which knows only links and executables. */
export function withGitMode(mode: number | undefined, gitMode: string): number {
  if (parseInt(gitMode, 8) === linkMode) return linkMode;
  const bits = mode === undefined || mode === linkMode ? emptyCheckpoint.usualMode : mode;
  const isRunnable = (parseInt(gitMode, 8) & 0o100) !== 0;
  if (isRunnable === ((bits & 0o100) !== 0)) return bits;
  return isRunnable ? runnable(bits) : bits & ~0o111;
}

const modeMaps = new WeakMap<ByPath<number>, ReadonlyMap<string, number>>();

/** Most checkpoints share their list of modes with the one before, and so its map too. */
export function otherModesOf({ otherModes }: Checkpoint): ReadonlyMap<string, number> {
  const modes = modeMaps.get(otherModes) ?? new Map(otherModes);
  modeMaps.set(otherModes, modes);
  return modes;
}

/** Gives the true mode of a checkpoint's entries, from the one that its tree has. */
export function modesIn(checkpoint: Checkpoint) {
  const { usualMode } = checkpoint;
  const others = otherModesOf(checkpoint);
  return (path: string, treeMode: string): number => {
    if (treeMode === '120000') return linkMode;
    return others.get(path) ?? (treeMode === '100644' ? usualMode : runnable(usualMode));
  };
}

/** A reason for having no checkpoints that holds from turn to turn. */
export class LastingGap extends Error {}

export class NoRoomError extends Error {}

export class DamagedStoreError extends Error {
  constructor() {
    super('A stored version of a file is missing or damaged, so nothing was changed.');
  }
}

/** A git command failed in a store, and not in the user's repository. */
export class StoreGitError extends GitError {}

/** Whether a failure is reason enough to check a whole store, which can take a while. */
export function suggestsDamage(error: unknown): boolean {
  const hasOtherCause = /No space left|quota exceeded|Permission denied|Read-only|\.lock/;
  return (
    error instanceof DamagedStoreError ||
    (error instanceof StoreGitError && !hasOtherCause.test(error.message))
  );
}

/** A damaged store is repaired once its user has failed, so the second attempt finds it sound. */
export function retryingAfterRepair<Value>(work: () => Promise<Value>): Promise<Value> {
  return work().catch((error: unknown) => {
    if (!suggestsDamage(error)) throw error;
    return work();
  });
}
