import { linkMode } from '../hosts/disk';

/** One state of a file: its content's id in the store, and its permission bits or `linkMode`. */
export interface Version {
  readonly id: string;
  readonly mode: number;
}

export interface LeftOut {
  readonly reason: 'large' | 'ignored' | 'unreadable' | 'repository' | 'own';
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

export interface StoredCheckpoint {
  readonly storeId: string;
  readonly checkpoint: Checkpoint;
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

/** Gives the true mode of a checkpoint's entries, from the one that its tree has. */
export function modesIn({ usualMode, otherModes }: Checkpoint) {
  const others = new Map(otherModes);
  return (path: string, treeMode: string): number => {
    if (treeMode === '120000') return linkMode;
    return others.get(path) ?? (treeMode === '100644' ? usualMode : runnable(usualMode));
  };
}

/** A reason for having no checkpoints that holds from turn to turn. */
export class LastingGap extends Error {}
