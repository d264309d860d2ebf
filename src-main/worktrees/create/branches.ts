import { branchPrefix } from '#contract/worktree';
import { git } from '../../git/git';
import { readBranches, resolved, type Source } from '../../git/worktrees';
import type { Worktree, Worktrees } from '../../sessions/worktree-records';
import { freeName, slugOf } from './branch-names';

export interface Claimed {
  readonly branch: string;
  /** Why it is not the one that the worktree was on. */
  readonly note?: string;
}

/**
 * Gives a worktree a branch at a commit: the one that it had, if that is free and has not moved, and
 * else a new one. The name is stored before the branch is made, so that a crash leads to no second one.
 */
export async function claimBranch(
  worktrees: Worktrees,
  id: string,
  { top }: Source,
  head: string,
): Promise<Claimed> {
  const branches = await readBranches(top);
  const { branch: wanted, title } = worktrees.get(id);
  const had = branches.find(({ name, isRemote }) => name === wanted && !isRemote);
  if (had?.commit === head && !had.heldBy) return { branch: had.name };

  // A remote's branch of the same name is someone else's, unless this worktree has pushed it.
  const taken = [
    ...branches.flatMap(({ name, isRemote }) => (isRemote && name === wanted ? [] : name)),
    ...worktrees.all().flatMap((other) => (other.id !== id && other.ownBranch) || []),
  ];
  const branch = freeName(wanted ?? branchPrefix + slugOf(title), taken);
  worktrees.update(id, { branch, ownBranch: branch });
  await git(top, ['update-ref', '--create-reflog', `refs/heads/${branch}`, head, '']);
  if (!had) return { branch };
  const cause = had.heldBy ? `is checked out in ${had.heldBy}` : 'has moved';
  return {
    branch,
    note: `The branch ${had.name} ${cause}, so this worktree is now on ${branch}, as it was left.`,
  };
}

/** Where a worktree stood, as far as the repository still knows once it has forgotten the worktree. */
export async function lastKnownHead(
  { top }: Source,
  { branch, origin }: Worktree,
): Promise<string> {
  for (const revision of [`refs/heads/${branch}`, `${origin?.commit}^{commit}`, 'HEAD']) {
    const commit = await resolved(top, revision);
    if (commit) return commit;
  }
  throw new Error('The project’s repository has no commit.');
}
