import type { NamedFile } from '#contract/changes';
import { withAncestors } from '../base/relative-paths';
import { changesIn, listingFlags } from '../git/diff-output';
import { modesIn, type Checkpoint, type LeftOut, type Version } from './checkpoint';
import type { ObjectStore } from './object-store';

export interface FileChange {
  readonly path: string;
  readonly before: Version | null;
  readonly after: Version | null;
  /** Lines. Null for what is not text. */
  readonly added: number | null;
  readonly removed: number | null;
}

export interface FolderChange {
  readonly path: string;
  readonly isMade: boolean;
  readonly mode: number;
}

export interface Difference {
  readonly files: readonly FileChange[];
  readonly folders: readonly FolderChange[];
  /** What changed, or may have, and is not stored. */
  readonly uncovered: readonly NamedFile[];
}

const folderMode = '040000';

/** For what is left out after the turn, and for what was only before it. */
const reasons: Record<LeftOut['reason'], readonly [now: string, earlier: string]> = {
  large: ['Larger than 20 MB', 'Was larger than 20 MB'],
  ignored: ['Ignored by git', 'Was ignored by git'],
  unreadable: ['Cannot be read', 'Could not be read before'],
  repository: ['Git’s own files', 'Git’s own files, now gone'],
  own: ['Holdfast’s own files', 'Holdfast’s own files'],
};

/** What changed from one checkpoint to another. A file that either one left out is no change. */
export async function differenceOf(
  objects: ObjectStore,
  before: Checkpoint,
  after: Checkpoint,
): Promise<Difference> {
  const { files, folders } = await compareTrees(objects, before, after);
  const [leftBefore, leftAfter] = [new Map(before.leftOut), new Map(after.leftOut)];
  const wasLeftOut = (path: string): boolean =>
    withAncestors(path).some((one) => leftBefore.has(one));
  const isCovered = ({ path, before: was, after: is }: FileChange): boolean =>
    (was !== null || !wasLeftOut(path)) && (is !== null || !leftAfter.has(path));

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
    // One that only gained its first file, or lost its last, seems both made and removed.
    folders: [...byPath.values()].flatMap(([one, ...more]) =>
      one && !wasLeftOut(one.path) && more.every(({ isMade }) => isMade === one.isMade) ? one : [],
    ),
    uncovered: uncoveredBetween(leftBefore, leftAfter),
  };
}

async function compareTrees(objects: ObjectStore, before: Checkpoint, after: Checkpoint) {
  const files: FileChange[] = [];
  const folders: FolderChange[] = [];
  if (before.tree === after.tree) return { files, folders };

  const flags = ['-r', '-t', ...listingFlags, '--no-renames'];
  const changes = changesIn(await objects.git(['diff-tree', ...flags, before.tree, after.tree]));
  const [modeBefore, modeAfter] = [modesIn(before), modesIn(after)];
  for (const change of changes) {
    const { path, lines } = change;
    const was = change.before && { ...change.before, mode: modeBefore(path, change.before.mode) };
    const is = change.after && { ...change.after, mode: modeAfter(path, change.after.mode) };
    if (lines) files.push({ path, before: was, after: is, ...lines });
    else if (is && !was) folders.push({ path, isMade: true, mode: is.mode });
    else if (was && !is) folders.push({ path, isMade: false, mode: was.mode });
  }
  return { files, folders };
}

/** The trees know only whether a file is executable. */
async function changesOfMode(
  objects: ObjectStore,
  before: Checkpoint,
  after: Checkpoint,
  listed: readonly FileChange[],
): Promise<FileChange[]> {
  const [was, is] = [new Map(before.otherModes), new Map(after.otherModes)];
  const unlisted = new Set([...was.keys(), ...is.keys()]).difference(
    new Set(listed.map(({ path }) => path)),
  );
  const paths = [...unlisted].filter((path) => was.get(path) !== is.get(path));
  if (paths.length === 0) return [];

  const [old, now] = await Promise.all([objects.files(before), objects.files(after)]);
  return paths.flatMap((path) => {
    const [one, other] = [old.get(path), now.get(path)];
    if (!one || !other || one.mode === other.mode) return [];
    return { path, before: one, after: other, added: 0, removed: 0 };
  });
}

function uncoveredBetween(
  before: ReadonlyMap<string, LeftOut>,
  after: ReadonlyMap<string, LeftOut>,
): NamedFile[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    const [was, is] = [before.get(path), after.get(path)];
    const isUnchanged = was && is && was.stamp === is.stamp;
    const { reason } = is ?? was ?? {};
    const isNewRepository = !was && reason === 'repository';
    if (!reason || isUnchanged || isNewRepository) return [];
    return { path, reason: reasons[reason][is ? 0 : 1] };
  });
}
