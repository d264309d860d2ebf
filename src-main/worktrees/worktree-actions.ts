// Handles the requests to list, measure, remove and repair worktrees, and to rename their branches.
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { defaultWorktreePlan, type ListedWorktree, type RemovalQuestion } from '#contract/worktree';
import { nameOf, parentOf } from '../base/relative-paths';
import { includedFiles, mirror } from './create/local-files';
import { relink } from './repair';
import { sourceOf } from './source-repository';
import { ignoredAmong } from '../git/repository';
import { currentBranch } from '../git/branch';
import { git } from '../git/git';
import { resolved } from '../git/worktrees';
import type { Hosts } from '../hosts/hosts';
import { sizeOf } from '../hosts/walk';
import type { SessionFolders } from '../sessions/session-folders';
import { isOnDisk, viewOf } from '../sessions/worktree-records';
import { Removal, type RemovalParts } from './remove/remove-worktree';

export interface WorktreeActionParts extends RemovalParts {
  readonly folders: SessionFolders;
  readonly hosts: Hosts;
}

export function listWorktrees({ worktrees, catalog }: WorktreeActionParts): ListedWorktree[] {
  return worktrees
    .all()
    .filter(isOnDisk)
    .map((worktree) => ({
      ...viewOf(worktree),
      workspaceId: worktree.workspaceId,
      title: catalog.sharing(worktree.id).find(({ shelf }) => shelf !== 'deleted')?.title ?? null,
    }));
}

export async function measureWorktree(
  { worktrees, hosts }: WorktreeActionParts,
  id: string,
): Promise<number | null> {
  const { site, leftovers = [] } = worktrees.get(id);
  const host = hosts.reachable().find((one) => one.id === site?.hostId);
  if (!site || !host) return null;
  let bytes = 0;
  for (const folder of [site.root, ...leftovers]) {
    if (await host.disk.kindOf(folder)) {
      bytes += await sizeOf({ host, cwd: parentOf(folder) }, nameOf(folder));
    }
  }
  return bytes;
}

/** Removes a worktree but keeps its sessions. The next message in any of them restores the worktree. */
export function removeWorktree(
  parts: WorktreeActionParts,
  { worktreeId, agreed }: Payload<'removeWorktree'>,
): Promise<RemovalQuestion | null> {
  const { catalog, dispatcher, worktrees } = parts;
  worktrees.get(worktreeId);
  return new Removal(parts, worktreeId, agreed).run(() => {
    if (!catalog.sharing(worktreeId).some(({ id }) => dispatcher.runningTurn(id))) return true;
    throw new Refused('conflict', 'A turn is running in that worktree. Wait for it, or stop it.');
  });
}

/** Copies in the ignored files that were held back. A file that the worktree already has stays. */
export function trustWorktree(
  { worktrees, workspaces }: WorktreeActionParts,
  sessionId: string,
): Promise<void> {
  const { id } = worktrees.needed(sessionId);
  return worktrees.locks.hold(id, async () => {
    const worktree = worktrees.get(id);
    const { site, state, isUntrusted } = worktree;
    if (site && state === 'present' && isUntrusted) {
      const source = await sourceOf(workspaces, worktree);
      const root = { host: source.top.host, cwd: site.root };
      const included = await includedFiles(source);
      const present = await root.host.disk.inspect(root.cwd, included);
      // If this branch does not ignore a secret file, the next commit would take that file.
      const ignored = await ignoredAmong(root, included);
      await mirror(
        source.top,
        included.filter((path) => ignored.has(path) && !present.has(path)),
        site.root,
      );
    }
    worktrees.update(id, { isUntrusted: false });
  });
}

export function renameBranch(
  { worktrees, folders }: WorktreeActionParts,
  { sessionId, branch }: Payload<'renameBranch'>,
): Promise<void> {
  const { id, workspaceId } = worktrees.needed(sessionId);
  return worktrees.locks.hold(id, async () => {
    const folder = folders.get({ workspaceId, sessionId });
    const before = await currentBranch(folder);
    if (!before) {
      throw new Refused('conflict', 'HEAD is detached, so there is no branch to rename.');
    }
    if (before === branch) return;

    const ref = `refs/heads/${branch}`;
    const isOdd =
      /^-|^HEAD$|^@$|\0/.test(branch) ||
      (await git(folder, ['check-ref-format', ref], { accepts: () => true })).code !== 0;
    if (isOdd) {
      throw new Refused(
        'invalid',
        'That is not a valid branch name. Leave out spaces, “..” and the characters ~ ^ : ? * [ \\, and begin and end with a letter or a digit.',
      );
    }
    if (await resolved(folder, ref)) {
      throw new Refused('conflict', `There is a branch ${branch} already.`);
    }
    await git(folder, ['branch', '--move', '--', before, branch]);
    const isOwn = worktrees.get(id).ownBranch === before;
    worktrees.update(id, { branch, ...(isOwn && { ownBranch: branch }) });
  });
}

/** Performs the remedy that an error offered, if it still applies. The next send does the rest. */
export async function repairWorktree(
  parts: WorktreeActionParts,
  { sessionId, way }: Payload<'repairWorktree'>,
): Promise<void> {
  const { worktrees, workspaces, catalog } = parts;
  const { id, workspaceId, site } = worktrees.needed(sessionId);
  if (way === 'remake') {
    const host = workspaces.folderOf(workspaceId)?.host;
    if (!site || (await host?.disk.kindOf(site.root))) return;
    const { obstacle } = (await removeWorktree(parts, { worktreeId: id, agreed: [] })) ?? {};
    if (obstacle) throw new Refused('conflict', obstacle);
    return;
  }
  await worktrees.locks.hold(id, async () => {
    const worktree = worktrees.get(id);
    if (way === 'relink') {
      return worktree.state === 'present' && site && relink(parts, worktree, site);
    }
    if (way === 'start-plainly') return worktrees.update(id, { plan: defaultWorktreePlan });
    if (worktree.site) throw new Refused('conflict', 'This session already has a worktree.');
    return catalog.moveToProjectFolder(sessionId);
  });
}
