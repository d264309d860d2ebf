import { RemediableError } from '#contract/operation';
import { branchWithoutGit } from '../../git/head-file';
import type { Worktree } from '../../sessions/worktree-records';
import { finishRemoval } from '../remove/finish-removal';
import { checkLink } from '../repair';
import { WorktreeCreation, type CreatedWorktree } from './create-worktree';
import { sourceOf } from '../source-repository';
import type { WorktreeParts } from '../worktree-parts';

export { ownAttachment, withOwnPaths } from '../rewrite-paths';

/** Makes sure that a worktree exists and that git works in it, creating or restoring it if needed. */
export function provide(
  parts: WorktreeParts,
  id: string,
  stopped?: AbortSignal,
): Promise<CreatedWorktree> {
  return parts.worktrees.locks.hold(id, async () => {
    stopped?.throwIfAborted();
    const worktree = await finishRemoval(parts, parts.worktrees.get(id));
    if (worktree.state !== 'present') return WorktreeCreation.run(parts, id, stopped);
    await checkPresent(parts, worktree);
    return { notes: [] };
  });
}

async function checkPresent(parts: WorktreeParts, worktree: Worktree): Promise<void> {
  const { workspaces, worktrees } = parts;
  const { id, workspaceId, site, branch } = worktree;
  const project = workspaces.folderOf(workspaceId);
  if (!site || project?.host.id !== site.hostId) return void (await sourceOf(workspaces, worktree));

  const root = { host: project.host, cwd: site.root };
  if ((await root.host.disk.kindOf(root.cwd)) !== 'folder') {
    throw new RemediableError(
      `This session’s worktree ${root.cwd} was deleted or moved outside Holdfast. It can be made again from its branch and its last checkpoint.`,
      { kind: 'worktree', way: 'remake' },
    );
  }
  await checkLink(parts, worktree, root);
  const now = await branchWithoutGit(root);
  if (now && now !== branch) worktrees.update(id, { branch: now });
}
