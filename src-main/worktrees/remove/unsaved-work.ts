// Finds the work that exists only in a worktree. Deleting the session erases the stored copy too, so a file
// is safe only if its content is in a commit, or is in the project's folder now.
import { withAncestors } from '../../base/relative-paths';
import type { CarriedChange } from '../../checkpoints/change-sets';
import { withGitMode, type Checkpoint, type Version } from '../../checkpoints/checkpoint';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { filesOfCommit, type RawChange, type RawSide } from '../../git/diff-output';
import { checkedOut } from '../../git/filters';
import type { HostFolder } from '../../hosts/host';
import { mergeChange } from '../../undo/merge-change';

export interface WorktreeFiles {
  readonly checkpoint: Checkpoint;
  readonly head: string;
  readonly staged: readonly RawChange[];
  /** Submodules that hold nothing but what their remotes have. */
  readonly submodules: readonly string[];
  readonly carried: readonly CarriedChange[];
}

/** `project` is the folder in the project that corresponds to the folder of the checkpoint. */
export async function unsavedWork(
  store: OpenStore,
  project: HostFolder,
  { checkpoint, head, staged, submodules, carried }: WorktreeFiles,
): Promise<string[]> {
  const { objects } = store;
  const { checkpoint: projectNow } = await store.folder(project.cwd).captureWhatFits();
  const [files, inProject, committed] = await Promise.all([
    objects.files(checkpoint),
    objects.files(projectNow),
    filesOfCommit(project, head),
  ]);
  const skipped = new Set([...checkpoint.leftOut.map(([path]) => path), ...submodules]);
  const bySetUp = new Map(
    carried.flatMap(({ kind, path, to }) => (kind === 'set-up' ? [[path, to?.id]] : [])),
  );

  const unsaved = new Set<string>();
  for (const path of new Set(files.keys()).union(committed)) {
    const [own = null, theirs = null] = [files.get(path), inProject.get(path)];
    const inHead = committed.get(path);
    const isSafe =
      own?.id === inHead?.id ||
      own?.id === theirs?.id ||
      (bySetUp.has(path) && bySetUp.get(path) === own?.id) ||
      withAncestors(path).some((one) => skipped.has(one)) ||
      (await isCommittedOrMerged(objects, project, { path, own, theirs, inHead }));
    if (!isSafe) unsaved.add(path);
  }
  for (const { path, after } of staged) {
    const copies = [files.get(path)?.id, inProject.get(path)?.id];
    if (after && !copies.includes(after.id)) unsaved.add(path);
  }
  return [...unsaved].sort();
}

interface Versions {
  readonly path: string;
  readonly own: Version | null;
  readonly theirs: Version | null;
  readonly inHead: RawSide | undefined;
}

/**
 * Whether a file is safe although its id matches no other copy. Filters and line endings can make a committed
 * file differ from its blob, and the project's file may contain the worktree's changes plus others.
 */
async function isCommittedOrMerged(
  objects: ObjectStore,
  project: HostFolder,
  { path, own, theirs, inHead }: Versions,
): Promise<boolean> {
  if (!own || !inHead) return false;
  const { output } = await checkedOut(project, { id: inHead.id, path });
  const from = { id: await objects.add(output), mode: withGitMode(own.mode, inHead.mode) };
  if (from.id === own.id) return true;
  const { version, how } = await mergeChange(objects, theirs, { from, to: own });
  return how !== 'conflict' && version?.id === theirs?.id;
}
