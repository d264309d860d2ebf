import type { NamedFile } from '#contract/changes';
import { ancestorsOf, nameOf, withAncestors } from '../base/relative-paths';
import { changesIn } from '../git/diff-output';
import { modesIn, otherModesOf, type Checkpoint, type LeftOut } from './checkpoint';
import type { VersionPair } from './version-pairs';
import type { ObjectStore } from './store/object-store';

export interface FolderChange {
  readonly path: string;
  readonly isMade: boolean;
  readonly mode: number;
}

export interface Difference {
  readonly files: readonly VersionPair[];
  readonly folders: readonly FolderChange[];
  /** The paths that changed, or may have changed, but are not stored. */
  readonly uncovered: readonly NamedFile[];
}

const folderMode = '040000';

/** What the user is told about a path that is left out now, or that was only left out earlier. */
const reasons: Record<LeftOut['reason'], readonly [now: string, earlier: string]> = {
  large: ['Larger than 20 MB', 'Was larger than 20 MB'],
  ignored: ['Ignored by git', 'Was ignored by git'],
  unreadable: ['Cannot be read', 'Could not be read before'],
  repository: ['Git’s own files', 'Git’s own files, now gone'],
  own: ['Holdfast’s own files', 'Holdfast’s own files'],
  limit: ['Not stored: the folder or the disk is too full', 'Was not stored'],
};

/** Compares two checkpoints. A file does not count as created or deleted if it was merely left out. */
export async function differenceOf(
  objects: ObjectStore,
  before: Checkpoint,
  after: Checkpoint,
): Promise<Difference> {
  const { files, folders } = await compareTrees(objects, before, after);
  const [leftBefore, leftAfter] = [new Map(before.leftOut), new Map(after.leftOut)];
  const wasLeftOut = (path: string): boolean =>
    withAncestors(path).some((one) => leftBefore.has(one));
  const isLeftOut = (path: string): boolean =>
    leftAfter.has(path) ||
    ancestorsOf(path).some((one) =>
      ['unreadable', 'limit'].includes(leftAfter.get(one)?.reason ?? ''),
    );
  const isCovered = ({ path, before: was, after: is }: VersionPair): boolean =>
    (was !== null || !wasLeftOut(path)) && (is !== null || !isLeftOut(path));

  const bare = (checkpoint: Checkpoint, other: Checkpoint): FolderChange[] => {
    const modeOf = modesIn(checkpoint);
    const paths = new Set(checkpoint.folders).difference(new Set(other.folders));
    return [...paths].map((path) => ({
      path,
      isMade: checkpoint === after,
      mode: modeOf(path, folderMode),
    }));
  };
  const byPath = Map.groupBy(
    [...folders, ...bare(before, after), ...bare(after, before)],
    ({ path }) => path,
  );

  return {
    files: [...files, ...(await changesOfMode(objects, before, after, files))].filter(isCovered),
    // A folder that only gained its first file, or lost its last file, is listed as both made and removed.
    // Such a folder has not changed.
    folders: [...byPath.values()].flatMap(([one, ...more]) =>
      one && !wasLeftOut(one.path) && more.every(({ isMade }) => isMade === one.isMade) ? one : [],
    ),
    uncovered: uncoveredBetween(before, after),
  };
}

async function compareTrees(objects: ObjectStore, before: Checkpoint, after: Checkpoint) {
  const files: VersionPair[] = [];
  const folders: FolderChange[] = [];
  if (before.tree === after.tree) return { files, folders };

  const flags = ['-r', '-t', '-z', '--raw', '--no-abbrev', '--no-renames'];
  const changes = changesIn(await objects.git(['diff-tree', ...flags, before.tree, after.tree]));
  const [modeBefore, modeAfter] = [modesIn(before), modesIn(after)];
  for (const change of changes) {
    const { path } = change;
    const was = change.before && { ...change.before, mode: modeBefore(path, change.before.mode) };
    const is = change.after && { ...change.after, mode: modeAfter(path, change.after.mode) };
    const isFolder = (change.before ?? change.after)?.mode === folderMode;
    if (!isFolder) files.push({ path, before: was, after: is });
    else if (is && !was) folders.push({ path, isMade: true, mode: is.mode });
    else if (was && !is) folders.push({ path, isMade: false, mode: was.mode });
  }
  return { files, folders };
}

/** Finds changes to permission bits, which a tree diff misses because git only records the execute bit. */
async function changesOfMode(
  objects: ObjectStore,
  before: Checkpoint,
  after: Checkpoint,
  listed: readonly VersionPair[],
): Promise<VersionPair[]> {
  if (before.otherModes === after.otherModes) return [];
  const [was, is] = [otherModesOf(before), otherModesOf(after)];
  const unlisted = new Set([...was.keys(), ...is.keys()]).difference(
    new Set(listed.map(({ path }) => path)),
  );
  const paths = [...unlisted].filter((path) => was.get(path) !== is.get(path));
  if (paths.length === 0) return [];

  const [old, now] = await Promise.all([objects.files(before, paths), objects.files(after, paths)]);
  return paths.flatMap((path) => {
    const [one, other] = [old.get(path), now.get(path)];
    if (!one || !other || one.mode === other.mode) return [];
    return { path, before: one, after: other };
  });
}

/** Lists the left-out paths that changed, or may have changed, between two checkpoints. */
export function uncoveredBetween(earlier: Checkpoint, later: Checkpoint): NamedFile[] {
  const [before, after] = [new Map(earlier.leftOut), new Map(later.leftOut)];
  const moved = movedAlong(before, after);
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    const [was, is] = [before.get(path), after.get(path)];
    const isUnchanged = (was && is && was.stamp === is.stamp) || moved.has(path);
    const { reason } = is ?? was ?? {};
    const isNewRepository = !was && reason === 'repository';
    if (!reason || isUnchanged || isNewRepository) return [];
    return { path, reason: reasons[reason][is ? 0 : 1] };
  });
}

/** Whether a left-out path has disappeared. It may have been moved, so a new file could be its only copy. */
export function hasLostUnstored(earlier: Checkpoint, later: Checkpoint): boolean {
  const [before, after] = [new Map(earlier.leftOut), new Map(later.leftOut)];
  const moved = movedAlong(before, after);
  const hasLostHistory = earlier.head !== null && later.head === null;
  return hasLostHistory || before.keys().some((path) => !after.has(path) && !moved.has(path));
}

/** The old and new paths of left-out items, such as `__pycache__`, that moved with their folder. */
function movedAlong(
  before: ReadonlyMap<string, LeftOut>,
  after: ReadonlyMap<string, LeftOut>,
): Set<string> {
  const onlyIn = (one: typeof before, other: typeof before): Map<string, [string, LeftOut][]> =>
    Map.groupBy(
      one.entries().filter(([path]) => !other.has(path)),
      ([path, { reason, stamp }]) => JSON.stringify([nameOf(path), reason, stamp]),
    );
  const arrived = onlyIn(after, before);
  return new Set(
    [...onlyIn(before, after)].flatMap(([likeness, gone]) => {
      const found = arrived.get(likeness) ?? [];
      return found.length === gone.length ? [...gone, ...found].map(([path]) => path) : [];
    }),
  );
}
