import { Refused } from '#contract/reply';
import type { RepositoryState } from '#contract/review';
import type { HostFolder } from '../hosts/host';
import { fieldsOf, firstLineOf, git, type GitOptions } from './git';
import { findRepository, type Repository } from './repository';
import { readOperation } from './snapshot';

/** A repository, with what its branch stands on and where it goes. */
export interface Checkout extends Repository {
  readonly state: RepositoryState;
  /** The full name of `state.base`. */
  readonly baseRef: string | null;
  readonly hasUpstream: boolean;
  /** A merge or the like is under way, or has left conflicts. `state.obstacle` says which. */
  readonly isMidway: boolean;
}

const usualBases = ['HEAD', 'main', 'master', 'trunk', 'develop'];

/** The setting that names a branch's base. `gh` reads it too, for a pull request. */
export function baseKeyOf(branch: string | null): string {
  return `branch.${branch}.gh-merge-base`;
}

export async function checkOnBranch(folder: HostFolder, shown: string): Promise<void> {
  const branch = await currentBranch(folder);
  if (branch === shown) return;
  const place = branch ? `on ${branch}` : 'on no branch';
  throw new Refused('conflict', `This was meant for ${shown}, but the folder is now ${place}.`);
}

/** Null for a detached HEAD. `env` may name another git directory. */
export async function currentBranch(
  folder: HostFolder,
  env?: GitOptions['env'],
): Promise<string | null> {
  const head = await git(folder, ['symbolic-ref', '-q', 'HEAD'], { env, accepts: () => true });
  return firstLineOf(head).replace(/^refs\/heads\//, '') || null;
}

export async function readCheckout(folder: HostFolder): Promise<Checkout | null> {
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
  const named = config.get(baseKeyOf(branch));
  const bases = [
    ...(named ? [`refs/heads/${named}`, `refs/remotes/${remote}/${named}`] : []),
    ...[`refs/remotes/${remote}`, 'refs/heads'].flatMap((place) =>
      usualBases.map((name) => `${place}/${name}`),
    ),
  ];
  const refs = await readRefs(folder, [pushed, ...bases]);
  const baseRef =
    bases.map((ref) => refs.get(ref)).find((ref) => ref && ref !== `refs/heads/${branch}`) ?? null;
  const work = operation?.name === 'am' ? 'git am' : operation?.name;
  const hasCommits = repository.head !== null;
  const unpushed = hasCommits && refs.has(pushed) ? await countSince(folder, pushed) : null;
  const isMidway = work !== undefined || unmerged.output.length > 0;
  const upstream = config.get(`branch.${branch}.merge`);

  const state = {
    branch,
    obstacle: obstacleOf(branch, work, unmerged.output.length > 0),
    hasCommits,
    remote,
    unpushed,
    // A clone of one branch keeps no record of where the remote's others are.
    isPushed: unpushed === null ? upstream === `refs/heads/${branch}` : unpushed === 0,
    base: baseRef?.replace(/^refs\/(heads|remotes)\//, '') ?? null,
  };
  return { ...repository, state, baseRef, hasUpstream: upstream !== undefined, isMidway };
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

/** In the order in which git itself chooses where to push. */
function remoteOf(branch: string | null, config: ReadonlyMap<string, string>): string | null {
  const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const keys = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
  const wanted = [...keys.map((key) => config.get(key)), 'origin'];
  const sole = remotes.length === 1 ? remotes[0] : undefined;
  return wanted.find((name) => name && remotes.includes(name)) ?? sole ?? null;
}

async function readConfig(folder: HostFolder): Promise<Map<string, string>> {
  const args = ['config', '-z', '--get-regexp', String.raw`^(branch|remote)\.`];
  const entries = fieldsOf(await git(folder, args, { accepts: (code) => code === 1 }));
  return new Map(entries.map((entry) => entry.split('\n', 2) as [string, string]));
}

/** Those of the refs that exist, each with the one that it stands for. */
async function readRefs(folder: HostFolder, refs: readonly string[]): Promise<Map<string, string>> {
  const { output } = await git(folder, ['for-each-ref', '--format=%(refname) %(symref)', ...refs]);
  const rows = String(output).split('\n').slice(0, -1);
  return new Map(
    rows.map((row) => {
      const [name = '', target] = row.split(' ');
      return [name, target || name];
    }),
  );
}
