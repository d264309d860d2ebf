import { branchPrefix } from '#contract/worktree';
import { git } from '../../git/git';
import { readBranches, resolved, type SourceRepository } from '../../git/worktrees';
import type { Worktree, Worktrees } from '../../sessions/worktree-records';
import { freeName, slugOf } from './branch-names';

export interface Claimed {
  readonly branch: string;
  /** Tells the user why the worktree could not keep its previous branch. */
  readonly note?: string;
}

/**
 * Returns a branch at `head` for a worktree. The previous branch is reused if it has not moved and is not
 * checked out elsewhere. A new branch's name is stored before the branch is created, so a crash cannot lead
 * to two.
 */
export async function claimBranch(
  worktrees: Worktrees,
  id: string,
  { top }: SourceRepository,
  head: string,
): Promise<Claimed> {
  const branches = await readBranches(top);
  const { branch: wanted, title } = worktrees.get(id);
  const had = branches.find(({ name, isRemote }) => name === wanted && !isRemote);
  if (had?.commit === head && !had.heldBy) return { branch: had.name };

  // Avoid the names of remote branches, which are someone else's, except the name that this worktree already
  // had.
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

/** Guesses the HEAD of a worktree that git no longer lists, from its branch or its starting commit. */
export async function lastKnownHead(
  { top }: SourceRepository,
  { branch, origin }: Worktree,
): Promise<string> {
  for (const revision of [`refs/heads/${branch}`, `${origin?.commit}^{commit}`, 'HEAD']) {
    const commit = await resolved(top, revision);
    if (commit) return commit;
  }
  throw new Error('The project’s repository has no commit.');
}
