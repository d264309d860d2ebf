import { Refused } from '#contract/reply';
import { git } from '../../git/git';
import type { HostFolder } from '../../hosts/host';
import type { Hosts } from '../../hosts/hosts';
import { isOnDisk, keepingRef } from '../../sessions/worktree-records';
import type { UndoParts } from '../../undo/undo-parts';

export interface UnusedWorktreeParts extends Pick<
  UndoParts,
  'worktrees' | 'catalog' | 'workspaces'
> {
  readonly hosts: Hosts;
}

/** Tries again to delete the folders of removals that failed. */
export async function retryRemovals(parts: UnusedWorktreeParts): Promise<void> {
  const { worktrees } = parts;
  for (const { id, workspaceId, leftovers } of worktrees.all()) {
    if (!leftovers?.length || !(await reachableProject(parts, workspaceId))) continue;
    const { removeLeftovers } = await import('./finish-removal');
    await worktrees.locks.hold(id, () => removeLeftovers(parts, id));
  }
}

/** Deletes the records of removed worktrees whose sessions have been erased. It never deletes a folder. */
export async function forgetUnusedWorktrees(parts: UnusedWorktreeParts): Promise<void> {
  const { worktrees, catalog } = parts;
  for (const worktree of worktrees.all()) {
    const { id, site, workspaceId } = worktree;
    const isUsed = catalog.sharing(id).length > 0 || worktrees.locks.isHeld(id);
    if (isOnDisk(worktree) || isUsed) continue;
    const project = await reachableProject(parts, workspaceId);
    if (site && !project) continue;
    // With a detached HEAD, this ref is all that protects the worktree's commits from `git gc`, so it stays.
    if (site && project && !worktrees.kept(id).contents?.isDetached) {
      await git(project, ['update-ref', '-d', keepingRef(id)], { accepts: () => true });
    }
    worktrees.forget(id);
  }
}

/** Refuses to remove a project that has worktrees on disk, unless the project is unreachable. */
export async function checkNoWorktreeOnDisk(
  parts: UnusedWorktreeParts,
  workspaceId: string,
): Promise<void> {
  if (
    parts.worktrees.allIn(workspaceId).some(isOnDisk) &&
    (await reachableProject(parts, workspaceId))
  ) {
    throw new Refused('conflict', 'Remove the project’s worktrees first, in Settings.');
  }
}

async function reachableProject(
  { workspaces, hosts }: UnusedWorktreeParts,
  workspaceId: string,
): Promise<HostFolder | null> {
  const project = workspaces.folderOf(workspaceId);
  if (!project || !hosts.isReachable(project.host)) return null;
  return (await project.host.disk.kindOf(project.cwd)) === 'folder' ? project : null;
}
