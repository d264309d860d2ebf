import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import { lastKnownHead } from '../create/branches';
import { ownGitDirectory } from '../repair';
import { currentBranch } from '../../git/branch';
import { firstLineOf, git } from '../../git/git';
import { commitsMadeIn } from '../../git/own-commits';
import { resolved, type SourceRepository } from '../../git/worktrees';
import { keepingRef, type Contents, type Worktree } from '../../sessions/worktree-records';
import { checkSubmodulesPushed } from './uncovered-files';

const indexBytes = 512 * 1024 * 1024;

/** The user may not have configured a name and email, and `git commit-tree` fails without them. */
const identity = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Holdfast'],
    [`GIT_${role}_EMAIL`, ''],
  ]),
) as Record<string, string>;

export type GitState = Pick<Contents, 'head' | 'isDetached' | 'index'> &
  Pick<Worktree, 'branch'> & {
    /** The commits made in the worktree, recorded because its reflog is deleted with it. */
    readonly madeCommits?: readonly string[];
  };

/**
 * Stores a worktree's HEAD and index, even if its folder is gone. The index file is stored as it is, because
 * a tree would lose its flags. A commit of the index protects HEAD and the staged files from `git gc`.
 */
export async function storeGitState(
  stores: CheckpointStores,
  source: SourceRepository,
  worktree: Worktree,
): Promise<GitState> {
  const { top } = source;
  const directory = await ownGitDirectory(source, worktree);
  if (!directory) return { head: await lastKnownHead(source, worktree), branch: worktree.branch };

  await checkSubmodulesPushed({ host: top.host, cwd: directory });
  const options = {
    env: { ...identity, GIT_DIR: directory },
    config: ['core.splitIndex=false', 'core.fsync=all'],
  };
  const head = await resolved(top, 'HEAD', options.env);
  if (!head) throw new Error('The worktree’s branch has no commit yet.');
  const branch = await currentBranch(top, options.env);
  // Git cannot write a tree for an index with conflicts. Holdfast refuses to remove such a worktree, but the
  // user may have deleted its folder by hand.
  const hasConflicts = (await git(top, ['ls-files', '--unmerged'], options)).output.length > 0;
  const tree = hasConflicts
    ? `${head}^{tree}`
    : firstLineOf(await git(top, ['write-tree'], options));
  const message = 'The index of a worktree that Holdfast put away';
  const args = ['commit-tree', '--no-gpg-sign', '-p', head, '-m', message, tree];
  const commit = firstLineOf(await git(top, args, options));
  await git(top, ['update-ref', keepingRef(worktree.id), commit], options);

  await git(top, ['update-index', '--no-split-index'], options);
  const bytes = !hasConflicts && (await top.host.disk.readFile(`${directory}/index`, indexBytes));
  const storeId = stores.idFor(worktree.workspaceId, top.host);
  const index = await stores.use(storeId, top.host, async ({ objects }) => {
    await objects.prepare();
    return bytes ? { storeId, id: await objects.add(bytes) } : undefined;
  });
  const madeCommits = await commitsMadeIn(top, options.env);
  return { head, index, madeCommits, isDetached: !branch, branch: branch ?? head.slice(0, 7) };
}
