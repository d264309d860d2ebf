import { describeError } from '../../database/storage-failure';
import { git } from '../../git/git';
import { readBranches, resolved, unregister, type SourceRepository } from '../../git/worktrees';
import type { Worktree } from '../../sessions/worktree-records';
import { sourceOf } from '../source-repository';
import type { WorktreeParts } from '../worktree-parts';

/**
 * Completes the removal of a worktree in the state `leaving`, also after a crash. If the folder has not been
 * renamed yet, nothing in it was touched, and the worktree goes back to `present`.
 */
export async function finishRemoval(parts: WorktreeParts, worktree: Worktree): Promise<Worktree> {
  const { worktrees, workspaces } = parts;
  const { id, state, site, trash, leftovers = [] } = worktree;
  if (state !== 'leaving' || !site) return worktree;
  const source = await sourceOf(workspaces, worktree);
  const { host } = source.top;
  // Check for `.git`, because another program may have recreated a folder of that name since the rename.
  const hasLeft = !(await host.disk.kindOf(`${site.root}/.git`));
  if (!hasLeft) return worktrees.update(id, { state: 'present' }, { contents: undefined });

  await unregister(source, site.root);
  await deleteBranchIfMerged(source, worktree);
  worktrees.update(id, {
    state: 'absent',
    trash: undefined,
    leftovers: [...leftovers, ...(trash ? [trash] : [])],
  });
  await removeLeftovers(parts, id);
  return worktrees.get(id);
}

/**
 * Deletes the folders that removals have renamed. Each stays on record until it is gone. Returns a message
 * for the user if a folder could not be deleted.
 */
export async function removeLeftovers(
  { worktrees, workspaces }: Pick<WorktreeParts, 'worktrees' | 'workspaces'>,
  id: string,
): Promise<string | null> {
  const { leftovers = [], workspaceId, site } = worktrees.get(id);
  const host = workspaces.folderOf(workspaceId)?.host;
  let obstacle = null;
  for (const folder of host && host.id === site?.hostId ? leftovers : []) {
    try {
      await host?.disk.removeTree(folder);
      worktrees.update(id, {
        leftovers: worktrees.get(id).leftovers?.filter((one) => one !== folder),
      });
    } catch (error) {
      obstacle = `The worktree’s work is stored, but ${folder} could not be deleted, and may hold files such as .env. Holdfast tries again each hour. ${describeError(error)}`;
    }
  }
  return obstacle;
}

/** Deletes a worktree's own branch if it is empty or merged. Git refuses if it is checked out. */
export async function deleteBranchIfMerged(
  { top }: SourceRepository,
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
