// Finds what removing a worktree's folder would lose, because checkpoints do not cover it.
import { Refused } from '#contract/reply';
import { childOf, nameOf, parentOf, withAncestors } from '../../base/relative-paths';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import { lfsStorageIn, withScratchFolder } from '../../git/filters';
import { git, type GitOptions } from '../../git/git';
import { uncommittedPaths } from '../../git/working-changes';
import { submodulesOf } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import { walk } from '../../hosts/walk';
import type { StoredWork, WorktreeLocation } from '../../sessions/worktree-records';

/** Ignored folders that tools recreate by themselves. */
const caches = new Set(
  `node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .turbo .parcel-cache .gradle`.split(
    ' ',
  ),
);

const isInside = (path: string, folders: readonly string[]): boolean =>
  withAncestors(path).some((one) => folders.includes(one));

export interface Uncovered {
  /** Paths that are deleted only if the user agrees. */
  readonly unstored: readonly string[];
  /** Paths that can be recreated: caches, and unchanged output of the set-up command. */
  readonly disposable: readonly string[];
  /** Submodules that contain nothing beyond what their remotes have. */
  readonly submodules: readonly string[];
}

/**
 * Classifies the paths that a checkpoint of a worktree leaves out. Refuses if a nested repository's commits
 * would be lost.
 */
export async function uncoveredIn(
  root: HostFolder,
  checkpoint: Checkpoint,
  { subfolder }: WorktreeLocation,
  kept: StoredWork,
): Promise<Uncovered> {
  const { leftOut } = checkpoint;
  const nested = nestedIn(checkpoint);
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
  const submodules = await cleanSubmodulesIn(root, checkpoint);
  const madeBySetUp = new Map(
    kept.disposable.map(([path, made]) => [childOf(subfolder, path), made]),
  );

  const unstored: string[] = [];
  const disposable: string[] = [];
  for (const [path, { reason, stamp }] of leftOut) {
    const isCommitted =
      reason === 'large' && !uncommitted.includes(path) && !isInside(path, nested);
    if (path === '.git' || isCommitted || isInside(path, submodules)) continue;
    const made = madeBySetUp.get(path);
    const isDisposable =
      reason === 'ignored' &&
      (caches.has(nameOf(path)) ||
        (stamp ? made?.stamp === stamp : await isUntouchedSince(root, path, made?.madeAt)));
    (isDisposable ? disposable : unstored).push(path);
  }
  return { unstored, disposable, submodules };
}

/** Checks ctimes, because a turn may have written results into a folder that the set-up created. */
async function isUntouchedSince(root: HostFolder, folder: string, time?: number): Promise<boolean> {
  if (time === undefined) return false;
  const isOwn = (path: string): boolean => !caches.has(nameOf(path));
  for await (const [path, { changedAt }] of walk(root, [folder], isOwn)) {
    if (isOwn(path) && changedAt > time) return false;
  }
  return true;
}

async function repositoriesIn(root: HostFolder, folders: readonly string[]): Promise<string[]> {
  const enters = (path: string): boolean => nameOf(path) !== '.git' && !caches.has(nameOf(path));
  const found: string[] = [];
  for await (const [path, { kind }] of walk(root, folders, enters)) {
    if (nameOf(path) === '.git' && kind === 'folder') found.push(parentOf(path));
  }
  return found;
}

/** Refuses if a submodule has unpushed commits, which would be deleted with the worktree's git directory. */
export async function checkSubmodulesPushed(directory: HostFolder): Promise<void> {
  const enters = (path: string): boolean => !['objects', 'refs', 'logs'].includes(nameOf(path));
  for await (const [path] of walk(directory, ['modules'], enters)) {
    if (nameOf(path) !== 'objects') continue;
    const cwd = `${directory.cwd}/${parentOf(path)}`;
    if (await hasOwnCommits({ host: directory.host, cwd }, { GIT_DIR: cwd, GIT_WORK_TREE: cwd })) {
      throw new Refused(
        'conflict',
        `A submodule has commits that exist only in ${cwd}. Push or fetch them from there, or delete that folder.`,
      );
    }
  }
}

async function hasOwnCommits(folder: HostFolder, env?: GitOptions['env']): Promise<boolean> {
  const own = ['--ignore-missing', 'HEAD', '--branches', '--glob=refs/stash*'];
  const args = ['rev-list', '--max-count=1', ...own, '--not', '--remotes', '--'];
  return (await git(folder, args, { env })).output.length > 0;
}

function nestedIn({ leftOut }: Checkpoint): string[] {
  return leftOut.flatMap(([path, { reason }]) => (reason === 'repository' && parentOf(path)) || []);
}

/** The submodules in a checkpoint of a worktree's root that have no edits of their own. */
export async function cleanSubmodulesIn(
  root: HostFolder,
  checkpoint: Checkpoint,
): Promise<string[]> {
  const nested = nestedIn(checkpoint);
  if (nested.length === 0) return [];
  const touched = await uncommittedPaths(root);
  for (const path of nested) {
    const folder = { host: root.host, cwd: `${root.cwd}/${path}` };
    const { output } = await withScratchFolder(folder, (scratch) =>
      git(folder, ['status', '--porcelain', '--ignored'], {
        maxBytes: 1,
        config: [lfsStorageIn(scratch)],
      }),
    );
    if (output.length > 0) touched.push(path);
  }
  return (await submodulesOf(root)).filter(
    (path) => nested.includes(path) && !touched.some((one) => isInside(one, [path])),
  );
}
