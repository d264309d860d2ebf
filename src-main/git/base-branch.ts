// Finds a branch's base: the branch that it is compared with, and that its pull request targets.
import type { HostFolder } from '../hosts/host';
import { git } from './git';

export interface BaseBranch {
  /** The name without a remote's prefix, such as `main`. */
  readonly name: string;
  /** The full refs of the local and remote-tracking copies, most trusted first. Any of them may be stale. */
  readonly refs: readonly [string, ...string[]];
}

export interface Ref {
  /** The ref's own full name, or its target's if it is symbolic. */
  readonly target: string;
  readonly commit: string;
}

const usualNames = ['main', 'master', 'trunk', 'develop'];

export function remotesIn(config: ReadonlyMap<string, string>): string[] {
  return [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
}

/**
 * Prefers `startBranch`, the branch that a worktree was created from, to the upstream's default branch.
 * The result also has every ref that was read, which includes each remote's copy of `branch` and its `HEAD`.
 */
export async function readBaseAndRefs(
  folder: HostFolder,
  branch: string | null,
  config: ReadonlyMap<string, string>,
  startBranch: string | null,
): Promise<{ base: BaseBranch | null; refs: ReadonlyMap<string, Ref> }> {
  const places = remotesByTrust(branch, config).map((remote) => `refs/remotes/${remote}/`);
  // `gh-merge-base` is the config key in which `gh` lets the user set a branch's base.
  const chosen = [startBranch, config.get(`branch.${branch}.gh-merge-base`)].flatMap((name) =>
    name && name !== branch ? name : [],
  );
  const everywhere = ['refs/heads/', ...places];
  const names = [...chosen, branch ?? [], 'HEAD', ...usualNames].flat();
  const refs = await readRefs(
    folder,
    everywhere.flatMap((place) => names.map((name) => place + name)),
  );
  const copiesOf = (name: string, where: readonly string[]): string[] =>
    where.map((place) => place + name).filter((ref) => refs.has(ref));

  const defaults = places.flatMap((place) =>
    ['HEAD', ...usualNames].flatMap(
      (name) => refs.get(place + name)?.target.slice(place.length) ?? [],
    ),
  );
  for (const name of [...chosen, ...defaults, ...usualNames]) {
    const order = chosen.includes(name) ? everywhere : [...places, 'refs/heads/'];
    // When the base itself is checked out, the local branch and a fork's copy hold the user's own commits, so
    // only the most trusted remote's copy is used.
    const [first, ...rest] =
      name === branch ? copiesOf(name, places).slice(0, 1) : copiesOf(name, order);
    if (first) return { base: { name, refs: [first, ...rest] }, refs };
  }
  return { base: null, refs };
}

/** In a fork, `origin` is the user's own copy, so the remote that `gh` resolved and `upstream` come first. */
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

/** Reads those of the refs that exist, and the targets of the symbolic ones. */
async function readRefs(folder: HostFolder, refs: readonly string[]): Promise<Map<string, Ref>> {
  const format = '--format=%(refname) %(objectname) %(symref)';
  const { output } = await git(folder, ['for-each-ref', format, ...refs]);
  const rows = String(output).split('\n').slice(0, -1);
  return new Map(
    rows.flatMap((row) => {
      const [name = '', commit = '', symbolic] = row.split(' ');
      const target = symbolic || name;
      return [name, target].map((ref) => [ref, { target, commit }] as const);
    }),
  );
}
