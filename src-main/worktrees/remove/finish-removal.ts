import { describeError } from '../../database/storage-failure';
import { git } from '../../git/git';
import { readBranches, resolved, unregister, type Source } from '../../git/worktrees';
import type { Worktree } from '../../sessions/worktree-records';
import type { LinkParts } from '../repair';
import { sourceOf } from '../source-repository';

/**
 * Ends the removal of a worktree that is `leaving`, also one that a crash cut short. If its folder is
 * still in its place, nothing of it has been touched, and it stays.
 */
export async function finishRemoval(parts: LinkParts, worktree: Worktree): Promise<Worktree> {
  const { worktrees, workspaces } = parts;
  const { id, state, site, trash, leftovers = [] } = worktree;
  if (state !== 'leaving' || !site) return worktree;
  const source = await sourceOf(workspaces, worktree);
  const { host } = source.top;
  // Something else may have made a folder of that name since the rename.
  const hasLeft = !(await host.disk.kindOf(`${site.root}/.git`));
  if (!hasLeft) return worktrees.update(id, { state: 'present' }, { contents: undefined });

  await unregister(source, site.root);
  await deleteSpentBranch(source, worktree);
  worktrees.update(id, {
    state: 'absent',
    trash: undefined,
    leftovers: [...leftovers, ...(trash ? [trash] : [])],
  });
  await removeLeftovers(parts, id);
  return worktrees.get(id);
}

/** Deletes the folders that removals have renamed. Each stays on record until it is gone. Returns why one is not. */
export async function removeLeftovers(
  { worktrees, workspaces }: LinkParts,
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
      obstacle = `Its work is stored, but ${folder} could not be deleted, and may hold files such as .env. Holdfast tries again each hour. ${describeError(error)}`;
    }
  }
  return obstacle;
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
