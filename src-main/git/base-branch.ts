// The branch that another is compared with, and that its pull request goes to.
import type { HostFolder } from '../hosts/host';
import { git } from './git';

export interface BaseBranch {
  /** As its remote calls it, such as `main`. */
  readonly name: string;
  /** The full names of its copies here and on the remotes, the most trusted first. Any may be stale. */
  readonly refs: readonly [string, ...string[]];
}

const usualNames = ['main', 'master', 'trunk', 'develop'];

export function remotesIn(config: ReadonlyMap<string, string>): string[] {
  return [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
}

/** `began` is the branch that a worktree was made from. Without one, the base is the upstream's default branch. */
export async function findBase(
  folder: HostFolder,
  branch: string | null,
  config: ReadonlyMap<string, string>,
  began: string | null,
): Promise<BaseBranch | null> {
  const places = remotesByTrust(branch, config).map((remote) => `refs/remotes/${remote}/`);
  // The second is `gh`'s own setting for a branch's base, which the user may have set.
  const chosen = [began, config.get(`branch.${branch}.gh-merge-base`)].flatMap((name) =>
    name && name !== branch ? name : [],
  );
  const everywhere = ['refs/heads/', ...places];
  const refs = await readRefs(
    folder,
    everywhere.flatMap((place) => [...chosen, 'HEAD', ...usualNames].map((name) => place + name)),
  );
  const copiesOf = (name: string, where: readonly string[]): string[] =>
    where.map((place) => place + name).filter((ref) => refs.has(ref));

  const defaults = places.flatMap((place) =>
    ['HEAD', ...usualNames].flatMap((name) => refs.get(place + name)?.slice(place.length) ?? []),
  );
  for (const name of [...chosen, ...defaults, ...usualNames]) {
    const order = chosen.includes(name) ? everywhere : [...places, 'refs/heads/'];
    // On the base itself, the copies on a fork and here hold the user's own commits.
    const [first, ...rest] =
      name === branch ? copiesOf(name, places).slice(0, 1) : copiesOf(name, order);
    if (first) return { name, refs: [first, ...rest] };
  }
  return null;
}

/** On a fork, `origin` is the user's own copy, and the project is what `gh` has resolved, or `upstream`. */
function remotesByTrust(branch: string | null, config: ReadonlyMap<string, string>): string[] {
  const remotes = remotesIn(config);
  const resolved = remotes.filter((name) => config.get(`remote.${name}.gh-resolved`) === 'base');
  const preferred = [
    ...resolved,
    'upstream',
    config.get(`branch.${branch}.remote`) ?? '',
    'origin',
  ];
  return [...new Set([...preferred.filter((name) => remotes.includes(name)), ...remotes])];
}

/** Those of the refs that exist, each with the ref that it stands for. That one is listed too. */
export async function readRefs(
  folder: HostFolder,
  refs: readonly string[],
): Promise<Map<string, string>> {
  const { output } = await git(folder, ['for-each-ref', '--format=%(refname) %(symref)', ...refs]);
  const rows = String(output).split('\n').slice(0, -1);
  return new Map(
    rows.flatMap((row) => {
      const [name = '', target] = row.split(' ');
      return [name, target || name].map((ref) => [ref, target || name] as const);
    }),
  );
}
