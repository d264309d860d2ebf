import { RemediableError, type Remedy } from '#contract/operation';
import type { WorktreeOffer } from '#contract/worktree';
import { placeOf } from '../base/path-rules';
import { describeError } from '../database/storage-failure';
import { remotesIn } from '../git/base-branch';
import { readConfig } from '../git/branch';
import { listRemoteBranches } from '../git/fetch';
import { git } from '../git/git';
import { readBranches, readSource, resolved, type SourceRepository } from '../git/worktrees';
import { MissingCommandError, type Host, type HostFolder } from '../hosts/host';
import type { Worktree } from '../sessions/worktree-records';
import type { WorkspaceStore } from '../workspaces/workspace-store';

const offeredBranches = 50;

export async function worktreesFolder(host: Host): Promise<string> {
  return `${(await host.disk.places()).home}/.holdfast/worktrees`;
}

/** `asksRemotes` also offers the remote branches that have not been fetched yet. */
export async function offerWorktree(
  project: HostFolder,
  asksRemotes: boolean,
): Promise<WorktreeOffer> {
  try {
    const { top, branch } = await sourceOfNew(project);
    const local = (await readBranches(top)).flatMap(({ name, isRemote }) => (isRemote ? [] : name));
    const listed = await Promise.all(
      remotesIn(await readConfig(top)).map((remote) => branchesOn(top, remote, asksRemotes)),
    );
    return {
      obstacle: null,
      branch,
      others: local.filter((name) => name !== branch).slice(0, offeredBranches),
      remote: listed
        .flat()
        .filter(({ name }) => !local.includes(name))
        .slice(0, offeredBranches),
    };
  } catch (error) {
    return { obstacle: describeError(error), branch: null, others: [], remote: [] };
  }
}

/** Branches that have never been fetched come first, as the newest, and then the others by date. */
async function branchesOn(
  top: HostFolder,
  remote: string,
  asks: boolean,
): Promise<WorktreeOffer['remote']> {
  const place = `refs/remotes/${remote}/`;
  const { output } = await git(top, [
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(refname)',
    place,
  ]);
  const known = String(output)
    .split('\n')
    .map((ref) => ref.slice(place.length))
    .filter((name) => name && name !== 'HEAD');
  const unfetched = asks
    ? (await listRemoteBranches(top, remote)).filter((name) => !known.includes(name))
    : [];
  return [...unfetched, ...known].map((name) => ({ remote, name }));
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
