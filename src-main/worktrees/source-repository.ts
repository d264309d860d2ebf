import { RemediableError, type Remedy } from '#contract/operation';
import type { WorktreeOffer } from '#contract/worktree';
import { placeOf } from '../base/path-rules';
import { describeError } from '../database/storage-failure';
import { readBranches, readSource, resolved, type SourceRepository } from '../git/worktrees';
import { MissingCommandError, type Host, type HostFolder } from '../hosts/host';
import type { Worktree } from '../sessions/worktree-records';
import type { WorkspaceStore } from '../workspaces/workspace-store';

const offeredBranches = 50;

export async function worktreesFolder(host: Host): Promise<string> {
  return `${(await host.disk.places()).home}/.holdfast/worktrees`;
}

export async function offerWorktree(project: HostFolder): Promise<WorktreeOffer> {
  try {
    const { top, branch } = await sourceOfNew(project);
    const others = (await readBranches(top))
      .filter(({ name, isRemote }) => !isRemote && name !== branch)
      .map(({ name }) => name);
    return { obstacle: null, branch, others: others.slice(0, offeredBranches) };
  } catch (error) {
    return { obstacle: describeError(error), branch: null, others: [] };
  }
}

/** Returns the repository of a worktree's project. If there is none, throws an error that offers a remedy. */
export async function sourceOf(
  workspaces: WorkspaceStore,
  { workspaceId, site }: Worktree,
): Promise<SourceRepository> {
  const project = workspaces.folderOf(workspaceId);
  const location = workspaces.get(workspaceId).path;
  const lost = (message: string): Error => new RemediableError(message, { kind: 'locate' });
  if (site && project?.host.id !== site.hostId) {
    throw lost(`This worktree is at ${site.root}, on a different machine from ${location}.`);
  }
  if (!project || (await project.host.disk.kindOf(project.cwd)) !== 'folder') {
    throw lost(`The project’s folder ${location} is missing, and a worktree needs its repository.`);
  }
  if (!site) return sourceOfNew(project);
  const source = await readSource(project);
  if (source) return source;
  throw lost(`${location} is no longer in a git repository, and a worktree needs that.`);
}

async function sourceOfNew(project: HostFolder): Promise<SourceRepository> {
  const remedy: Remedy = { kind: 'worktree', way: 'use-project' };
  const none = (reason: string): Error =>
    new RemediableError(`A worktree cannot be created here: ${reason}.`, remedy);
  const source = await readSource(project).catch((error: unknown) => {
    throw error instanceof MissingCommandError ? none('git is not installed') : error;
  });
  if (!source) throw none('this folder is not in a git repository');
  if (!source.head) throw none('this repository has no commit yet');
  if (source.subfolder && !(await resolved(source.top, `HEAD:${source.subfolder}`))) {
    throw none('nothing in this folder is committed yet');
  }
  if (placeOf(await worktreesFolder(project.host), project.cwd) !== null) {
    throw none('it would lie inside the project');
  }
  return source;
}
