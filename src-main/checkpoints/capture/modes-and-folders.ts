import { parentOf, withAncestors } from '../../base/relative-paths';
import type { FileInfo } from '../../hosts/disk';
import { emptyCheckpoint, otherModesOf, withExecuteBits, type Checkpoint } from '../checkpoint';
import type { PathClassifier } from './path-classifier';

/** Builds what a checkpoint records besides its tree. `removed` lists the paths that left the index. */
export function detailsOf(
  { covered, folders, leftOut }: PathClassifier,
  removed: readonly string[],
  last: Checkpoint | undefined,
): Omit<Checkpoint, 'tree' | 'head'> {
  const usualMode = last?.usualMode ?? commonestMode(covered.values());
  const seenModes = new Map<string, number | undefined>(removed.map((path) => [path, undefined]));
  for (const [path, { kind, mode }] of [...covered, ...folders]) {
    const isExecutable = kind === 'folder' || (mode & 0o100) !== 0;
    const isUsual =
      kind === 'link' || mode === (isExecutable ? withExecuteBits(usualMode) : usualMode);
    seenModes.set(path, isUsual ? undefined : mode);
  }

  const inTree = new Set([...new Set(covered.keys().map(parentOf))].flatMap(withAncestors));
  const bare = folders.keys().filter((path) => !inTree.has(path) && !leftOut.has(path));
  return {
    usualMode,
    otherModes: withModes(last ?? emptyCheckpoint, seenModes),
    folders: [...bare],
    leftOut: [...leftOut],
  };
}

/** The list of modes can have an entry for every file, so the same array is reused until a mode changes. */
function withModes(
  last: Checkpoint,
  seen: ReadonlyMap<string, number | undefined>,
): Checkpoint['otherModes'] {
  const known = otherModesOf(last);
  if (seen.entries().every(([path, mode]) => known.get(path) === mode)) return last.otherModes;
  const modes = new Map(known);
  for (const [path, mode] of seen) {
    if (mode === undefined) modes.delete(path);
    else modes.set(path, mode);
  }
  return [...modes];
}

function commonestMode(all: Iterable<FileInfo>): number {
  const byMode = Map.groupBy(
    [...all].filter(({ kind }) => kind === 'file'),
    ({ mode }) => mode & 0o666,
  );
  const [commonest] = [...byMode].sort(([, a], [, b]) => b.length - a.length);
  return commonest?.[0] ?? emptyCheckpoint.usualMode;
}
