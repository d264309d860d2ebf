import { git } from '../../git/git';
import { readBranches, resolved, unregister, type Source } from '../../git/worktrees';
import type { Worktree } from '../../sessions/worktrees';
import type { MakingParts } from './making';
import { sourceOf } from './source';

/**
 * Ends the removal of a worktree that is `leaving`, also one that a crash cut short. If its folder is
 * still in its place, nothing of it has been touched, and it stays.
 */
export async function finishLeaving(
  { worktrees, workspaces, log }: Pick<MakingParts, 'worktrees' | 'workspaces' | 'log'>,
  worktree: Worktree,
): Promise<Worktree> {
  const { id, state, site, trash } = worktree;
  if (state !== 'leaving' || !site) return worktree;
  const source = await sourceOf(workspaces, worktree);
  const { host } = source.top;
  // Something else may have made a folder of that name since the rename.
  const hasLeft = !(await host.kindOf(`${site.root}/.git`));
  if (!hasLeft) return worktrees.update(id, { state: 'present' }, { contents: undefined });

  await unregister(source, site.root);
  await deleteSpentBranch(source, worktree);
  if (trash) {
    await host.disk
      .removeTree(trash)
      .catch((error: unknown) => log(`Could not remove ${trash}`, error));
  }
  return worktrees.update(id, { state: 'absent', trash: undefined });
}

/** Deletes a worktree's own branch if that is empty or merged. Git refuses while it is checked out. */
export async function deleteSpentBranch(
  { top }: Source,
  { ownBranch, origin }: Worktree,
): Promise<void> {
  const tip = ownBranch && (await resolved(top, `refs/heads/${ownBranch}`));
  if (!tip || !origin) return;
  const holders = await readBranches(top, tip);
  const isEmpty = tip === origin.commit;
  if (holders.some(({ name }) => name !== ownBranch && (isEmpty || name === origin.branch))) {
    await git(top, ['branch', '-D', '--', ownBranch], { accepts: () => true });
  }
}
