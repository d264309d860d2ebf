// What removing a worktree's folder would lose.
import { Refused } from '#contract/reply';
import { childOf, nameOf, parentOf, withAncestors } from '../../base/relative-paths';
import type { Checkpoint, StoredCheckpoint } from '../../checkpoints/checkpoint';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import { differenceOf } from '../../checkpoints/difference';
import { git, type GitOptions } from '../../git/git';
import { uncommittedPaths } from '../../git/working-changes';
import { submodulesOf } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import { walk } from '../../hosts/walk';
import type { Kept, Site } from '../../sessions/worktrees';
import { unapplied, type Starts } from './unapplied';

/** How a worktree began, and what it got since that is not its unapplied work. */
export type Origins = Pick<Kept, 'start'> & Pick<Starts, 'carried'>;

const liesIn = (path: string, folders: readonly string[]): boolean =>
  withAncestors(path).some((one) => folders.includes(one));

/** The files whose work is neither committed nor applied, from the worktree's root. */
export async function unsavedWork(
  stores: CheckpointStores,
  root: HostFolder,
  { subfolder }: Site,
  { start, carried }: Origins,
): Promise<string[]> {
  const uncommitted = await uncommittedPaths(root);
  if (!start || !stores.find(start.storeId)) return uncommitted;
  const cwd = subfolder ? `${root.cwd}/${subfolder}` : root.cwd;
  const fromRoot = (path: string): string => childOf(subfolder, path);

  return stores.use(start.storeId, root.host, async (store) => {
    const { checkpoint: now } = await store.folder(cwd).capture('whole');
    const { files, uncovered } = await differenceOf(store.objects, start.checkpoint, now);
    const shifts = await unapplied(store, { start: start.checkpoint, carried }, now, files);
    const paths = [...shifts, ...uncovered].map(({ path }) => fromRoot(path));
    // Git names a repository inside this one, and not its files.
    const pending = new Set(paths.flatMap(withAncestors));
    const isUnsaved = (path: string): boolean =>
      pending.has(path.replace(/\/$/, '')) || (subfolder !== '' && !liesIn(path, [subfolder]));
    const ignored = await store
      .folder(cwd)
      .ignored(shifts.flatMap(({ path, to }) => (to ? path : [])));
    return [...uncommitted.filter(isUnsaved), ...[...ignored].map(fromRoot)];
  });
}

/** For a worktree whose folder is gone: what its last checkpoint holds that was not applied. */
export async function unappliedIn(
  stores: CheckpointStores,
  { host }: HostFolder,
  { start, carried }: Origins,
  last: StoredCheckpoint | undefined,
): Promise<string[]> {
  if (!last || start?.storeId !== last.storeId) return [];
  return stores.use(last.storeId, host, async (store) => {
    const { files } = await differenceOf(store.objects, start.checkpoint, last.checkpoint);
    const shifts = await unapplied(
      store,
      { start: start.checkpoint, carried },
      last.checkpoint,
      files,
    );
    return shifts.map(({ path }) => path);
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
  const ignored = leftOut.flatMap(([path, { reason }]) => (reason === 'ignored' ? path : []));
  for (const path of [...nested, ...(await repositoriesIn(root, ignored))]) {
    if (await hasOwnCommits({ host: root.host, cwd: `${root.cwd}/${path}` })) {
      throw new Refused(
        'conflict',
        `The repository in ${path} has commits that are found nowhere else. Push them, or move it out of the worktree.`,
      );
    }
  }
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

async function repositoriesIn(root: HostFolder, folders: readonly string[]): Promise<string[]> {
  const enters = (path: string): boolean => !['.git', 'node_modules'].includes(nameOf(path));
  const found: string[] = [];
  for await (const [path, { kind }] of walk(root, folders, enters)) {
    if (nameOf(path) === '.git' && kind === 'folder') found.push(parentOf(path));
  }
  return found;
}

/** A worktree's submodules keep their commits in its git directory, and so lose them with that. */
export async function checkSubmodulesPushed(directory: HostFolder): Promise<void> {
  const enters = (path: string): boolean => !['objects', 'refs', 'logs'].includes(nameOf(path));
  for await (const [path] of walk(directory, ['modules'], enters)) {
    if (nameOf(path) !== 'objects') continue;
    const cwd = `${directory.cwd}/${parentOf(path)}`;
    if (await hasOwnCommits({ host: directory.host, cwd }, { GIT_DIR: cwd, GIT_WORK_TREE: cwd })) {
      throw new Refused(
        'conflict',
        `A submodule has commits that are found nowhere but in ${cwd}. Push or fetch them from there, or delete that folder.`,
      );
    }
  }
}

async function hasOwnCommits(folder: HostFolder, env?: GitOptions['env']): Promise<boolean> {
  const own = ['--ignore-missing', 'HEAD', '--branches', '--glob=refs/stash*'];
  const args = ['rev-list', '--max-count=1', ...own, '--not', '--remotes', '--'];
  return (await git(folder, args, { env })).output.length > 0;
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
