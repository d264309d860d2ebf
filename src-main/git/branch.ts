import { Refused } from '#contract/reply';
import type { RepositoryState } from '#contract/review';
import type { HostFolder } from '../hosts/host';
import { readBaseAndRefs, remotesIn, type BaseBranch, type Ref } from './base-branch';
import { fieldsOf, firstLineOf, git, type GitOptions } from './git';
import { findRepository, type Repository } from './repository';
import { readOperation, type GitOperation } from './snapshot';

/** A repository, with the state of its current branch: its base, its remote and what is unpushed. */
export interface Checkout extends Repository {
  readonly state: RepositoryState;
  readonly base: BaseBranch | null;
  /** The copies of the branch and of its base, and each remote's `HEAD`, by their full names. */
  readonly refs: ReadonlyMap<string, Ref>;
  readonly hasUpstream: boolean;
  readonly operation: GitOperation | null;
  /** A git operation, such as a merge, is unfinished or has left conflicts. `state.obstacle` says which. */
  readonly isMidOperation: boolean;
}

/** Throws unless the branch that the user saw is still checked out, and is ready for a commit or a push. */
export async function checkReadyOn(
  folder: HostFolder,
  shown: string,
  startBranch: string | null = null,
): Promise<Checkout> {
  const checkout = await readCheckout(folder, startBranch);
  if (!checkout) throw await noRepository(folder);
  const { branch, obstacle } = checkout.state;
  if (obstacle) throw new Refused('conflict', obstacle);
  if (branch === shown) return checkout;
  throw new Refused('conflict', `This was meant for ${shown}, but the folder is now on ${branch}.`);
}

/**
 * Explains why `readCheckout` returned null. Git refuses a repository that another user owns
 * (`safe.directory`), and its advice on how to trust the repository is passed on.
 */
export async function noRepository(folder: HostFolder): Promise<Refused> {
  const { errors } = await git(folder, ['rev-parse', '--git-dir'], { accepts: () => true });
  const advice = errors
    .replace(/^fatal: /, '')
    .replace(/\s+/g, ' ')
    .trim();
  const isPlain = !advice || advice.includes('not a git repository');
  return new Refused(
    'not_found',
    isPlain ? 'This folder is not in a git repository.' : `Git refuses this repository: ${advice}`,
  );
}

/** Returns null for a detached HEAD. `env` can point git at another git directory. */
export async function currentBranch(
  folder: HostFolder,
  env?: GitOptions['env'],
): Promise<string | null> {
  const head = await git(folder, ['symbolic-ref', '-q', 'HEAD'], { env, accepts: () => true });
  return firstLineOf(head).replace(/^refs\/heads\//, '') || null;
}

/** `startBranch` is the branch that the folder's worktree was created from, if the folder is a worktree. */
export async function readCheckout(
  folder: HostFolder,
  startBranch: string | null = null,
): Promise<Checkout | null> {
  const repository = await findRepository(folder);
  if (!repository) return null;
  const [branch, config, unmerged, operation] = await Promise.all([
    currentBranch(folder),
    readConfig(folder),
    git(folder, ['ls-files', '--unmerged', ':/']),
    readOperation(folder, repository),
  ]);
  const remote = remoteOf(branch, config);
  const pushed = `refs/remotes/${remote}/${branch}`;
  const { base, refs } = await readBaseAndRefs(folder, branch, config, startBranch);
  const work = operation?.name === 'am' ? 'git am' : operation?.name;
  const hasCommits = repository.head !== null;
  const unpushed = hasCommits && refs.has(pushed) ? await countSince(folder, pushed) : null;
  const isMidOperation = work !== undefined || unmerged.output.length > 0;
  const upstream = config.get(`branch.${branch}.merge`);

  const state = {
    branch,
    obstacle: obstacleOf(branch, work, unmerged.output.length > 0),
    hasCommits,
    remote,
    unpushed,
    // A single-branch clone has no remote-tracking refs for other branches, so the config has to tell.
    isPushed: unpushed === null ? upstream === `refs/heads/${branch}` : unpushed === 0,
    base: base?.refs[0].replace(/^refs\/(heads|remotes)\//, '') ?? null,
  };
  return {
    ...repository,
    state,
    base,
    refs,
    hasUpstream: upstream !== undefined,
    isMidOperation,
    operation,
  };
}

async function countSince(folder: HostFolder, ref: string): Promise<number> {
  return Number(firstLineOf(await git(folder, ['rev-list', '--count', `${ref}..HEAD`, '--'])));
}

function obstacleOf(
  branch: string | null,
  work: string | undefined,
  hasConflicts: boolean,
): string | null {
  if (work) return `A ${work} is under way. Finish it or abort it first.`;
  if (hasConflicts) return 'Some files have conflicts. Resolve them, and mark them with git add.';
  return branch
    ? null
    : 'HEAD is detached, so a commit would be on no branch. Switch to a branch first.';
}

/** Chooses the remote to push to, by the same order of settings as `git push`. */
function remoteOf(branch: string | null, config: ReadonlyMap<string, string>): string | null {
  const remotes = remotesIn(config);
  const keys = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
  const wanted = [...keys.map((key) => config.get(key)), 'origin'];
  const sole = remotes.length === 1 ? remotes[0] : undefined;
  return wanted.find((name) => name && remotes.includes(name)) ?? sole ?? null;
}

export async function readConfig(folder: HostFolder): Promise<Map<string, string>> {
  const args = ['config', '-z', '--get-regexp', String.raw`^(branch|remote)\.`];
  const entries = fieldsOf(await git(folder, args, { accepts: (code) => code === 1 }));
  return new Map(entries.map((entry) => entry.split('\n', 2) as [string, string]));
}
