// What removing a worktree's folder would lose.
import { Refused } from '#contract/reply';
import { ancestorsOf, childOf, nameOf, parentOf } from '../../base/relative-paths';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import type { CheckpointStores } from '../../checkpoints/checkpoint-stores';
import { git } from '../../git/git';
import { uncommittedPaths } from '../../git/working-changes';
import { submodulesOf } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import type { Kept, Site } from '../../sessions/worktrees';
import { unapplied } from './unapplied';

const liesIn = (path: string, folders: readonly string[]): boolean =>
  [path, ...ancestorsOf(path)].some((one) => folders.includes(one));

/** The files whose work is neither committed nor applied, from the worktree's root. */
export async function unsavedWork(
  stores: CheckpointStores,
  root: HostFolder,
  { subfolder }: Site,
  { start, settled }: Kept,
): Promise<string[]> {
  const uncommitted = await uncommittedPaths(root);
  if (!start || stores.find(start.storeId)?.isSetAside !== 0) return uncommitted;
  const cwd = subfolder ? `${root.cwd}/${subfolder}` : root.cwd;
  const fromRoot = (path: string): string => childOf(subfolder, path);

  return stores.use(start.storeId, root.host, async (store) => {
    const now = await store.capture(cwd);
    const { files, uncovered } = await store.difference(start.checkpoint, now);
    const shifts = await unapplied(store, { start: start.checkpoint, settled }, now, files);
    const paths = [...shifts, ...uncovered].map(({ path }) => fromRoot(path));
    // Git names a repository inside this one, and not its files.
    const pending = new Set(paths.flatMap((path) => [path, ...ancestorsOf(path)]));
    const isUnsaved = (path: string): boolean =>
      pending.has(path.replace(/\/$/, '')) || (subfolder !== '' && !liesIn(path, [subfolder]));
    const ignored = await store.ignored(
      cwd,
      shifts.flatMap(({ path, to }) => (to ? path : [])),
    );
    return [...uncommitted.filter(isUnsaved), ...[...ignored].map(fromRoot)];
  });
}

export interface Uncovered {
  /** It goes only if the user agrees. */
  readonly unstored: readonly string[];
  /** It can be made again. */
  readonly disposable: readonly string[];
  /** Those that hold nothing but what their remotes have. */
  readonly submodules: readonly string[];
}

/** Sorts what a checkpoint of a worktree's root leaves out. It refuses if commits would be lost. */
export async function uncoveredIn(
  root: HostFolder,
  { leftOut }: Checkpoint,
  { subfolder }: Site,
  kept: Kept,
): Promise<Uncovered> {
  const nested = leftOut.flatMap(
    ([path, { reason }]) => (reason === 'repository' && parentOf(path)) || [],
  );
  for (const path of nested) await checkPushed(root, path);
  const uncommitted = await uncommittedPaths(root);
  const submodules = nested.length > 0 ? await untouchedSubmodules(root, nested, uncommitted) : [];
  const madeBySetUp = new Map(
    kept.disposable.map(([path, { stamp }]) => [childOf(subfolder, path), stamp]),
  );

  const unstored: string[] = [];
  const disposable: string[] = [];
  for (const [path, { reason, stamp }] of leftOut) {
    const isCommitted = reason === 'large' && !uncommitted.includes(path) && !liesIn(path, nested);
    if (path === '.git' || isCommitted || liesIn(path, submodules)) continue;
    const isAsMade = madeBySetUp.has(path) && madeBySetUp.get(path) === stamp;
    const isDisposable = reason === 'ignored' && (isAsMade || nameOf(path) === 'node_modules');
    (isDisposable ? disposable : unstored).push(path);
  }
  return { unstored, disposable, submodules };
}

async function checkPushed({ host, cwd }: HostFolder, path: string): Promise<void> {
  const own = ['--ignore-missing', 'HEAD', '--branches', '--glob=refs/stash*'];
  const args = ['rev-list', '--max-count=1', ...own, '--not', '--remotes', '--'];
  if ((await git({ host, cwd: `${cwd}/${path}` }, args)).output.length === 0) return;
  throw new Refused(
    'conflict',
    `The repository in ${path} has commits that are found nowhere else. Push them, or move it out of the worktree.`,
  );
}

async function untouchedSubmodules(
  root: HostFolder,
  nested: readonly string[],
  uncommitted: readonly string[],
): Promise<string[]> {
  const touched = [...uncommitted];
  for (const path of nested) {
    const folder = { host: root.host, cwd: `${root.cwd}/${path}` };
    const { output } = await git(folder, ['status', '--porcelain', '--ignored'], { maxBytes: 1 });
    if (output.length > 0) touched.push(path);
  }
  return (await submodulesOf(root)).filter(
    (path) => nested.includes(path) && !touched.some((one) => liesIn(one, [path])),
  );
}
