// Tells the commits that a session made from those that a merge, a rebase or a switch of branch brought.
import type { HostFolder } from '../hosts/host';
import { fieldsOf, git, type GitOptions } from './git';

/** Reflog messages for HEAD moving to a newly made commit, and for HEAD moving to an existing commit. */
const makesCommit =
  /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|continue|squash|fixup|reword|edit|merge)\):|: Merge made by/;
const reachesCommit = /^checkout:|^[^:]*\(start\):|: Fast-forward/;

/** If a rebase replays commits from before the session, only the newest this many are recognized. */
const mostReplayed = 1000;

export interface History {
  /** The commit at which the session began. */
  readonly start: string;
  readonly head: string;
  /** Commits that the session is known to have made, but that its reflog no longer lists. */
  readonly known?: readonly string[];
  /** A branch that only this session works on, so its commits still count as the session's once pushed. */
  readonly ownBranch?: string;
  /** The commit that the work will be applied to. Its ancestors never count as the session's. */
  readonly target?: string | null;
}

interface Commit {
  readonly id: string;
  readonly parents: readonly string[];
  /** The author, date and subject, which identify a commit even after a rebase. */
  readonly identity: string;
}

type Move = readonly [id: string, reason: string];

/** The commits that were made in a checkout, by the reflog of its HEAD. */
export async function commitsMadeIn(
  folder: HostFolder,
  env?: GitOptions['env'],
): Promise<string[]> {
  return idsOf(await readMoves(folder, env), makesCommit);
}

/**
 * Finds a checkout's own commits without a reflog: the commits since `start` that are neither in the
 * project's HEAD nor on another remote branch.
 */
export async function commitsOnlyIn(
  project: HostFolder,
  { start, head }: Pick<History, 'start' | 'head'>,
  ownBranches: readonly string[],
): Promise<string[]> {
  const remotes = [...ownBranches.map((name) => `--exclude=*/${name}`), '--remotes'];
  return (await readCommits(project, head, '--not', start, 'HEAD', ...remotes)).map(({ id }) => id);
}

/** Returns HEAD's newest ancestors that the session did not make, with the first-parent ancestor first. */
export async function upstreamAncestors(folder: HostFolder, history: History): Promise<string[]> {
  const { start, head, target } = history;
  if (head === start) return [start];
  const range = [head, '--not', start, ...(target ? [target] : [])];
  const moves = await readMoves(folder);
  const [commits, ours, before] = await Promise.all([
    readCommits(folder, '--topo-order', '--reverse', ...range),
    likelyOwn(folder, history, range, moves),
    readCommits(folder, `--max-count=${mostReplayed}`, start, '--not', head),
  ]);

  // A rebase also replays the user's commits from before the session, and those are not the session's. The
  // exception is a start commit that the session amended, which now holds the work of both.
  const amended = amendmentsOf(start, moves);
  const replayed = new Set(
    before.flatMap(({ id, identity }) => (id === start && amended.size > 0 ? [] : identity)),
  );
  const own = new Set<string>();
  const beneath = new Set<string>();
  for (const { id, parents, identity } of commits) {
    const isOwn = (ours.has(id) && !replayed.has(identity)) || parents.some((one) => own.has(one));
    if (!isOwn) continue;
    own.add(id);
    for (const parent of amended.has(id) ? [start] : parents) {
      if (!own.has(parent)) beneath.add(parent);
    }
  }
  if (!own.has(head)) return [head];
  if (beneath.size <= 1) return beneath.size > 0 ? [...beneath] : [start];
  const newest = String((await git(folder, ['merge-base', '--independent', ...beneath])).output);
  return [...beneath].filter((id) => newest.includes(id));
}

/** The reflog may be turned off, so a commit also counts as the session's if no other ref reaches it. */
async function likelyOwn(
  folder: HostFolder,
  { known = [], ownBranch }: History,
  range: readonly string[],
  moves: readonly Move[],
): Promise<Set<string>> {
  const excluding = (pattern: string): string[] => (ownBranch ? [`--exclude=${pattern}`] : []);
  const others = [
    ...[
      ...excluding(`${ownBranch}`),
      '--branches',
      ...excluding(`*/${ownBranch}`),
      '--remotes',
      '--tags',
    ],
    ...idsOf(moves, reachesCommit),
    ...idsOf(moves, /: Merge made by|^commit \(merge\)/).map((id) => `${id}^2`),
  ];
  const nowhereElse = await readCommits(folder, ...range, ...new Set(others));
  return new Set([...known, ...idsOf(moves, makesCommit), ...nowhereElse.map(({ id }) => id)]);
}

function amendmentsOf(start: string, oldestFirst: readonly Move[]): Set<string> {
  const amended = new Set<string>();
  let previous = start;
  for (const [id, reason] of oldestFirst) {
    if (reason.startsWith('commit (amend)') && (previous === start || amended.has(previous))) {
      amended.add(id);
    }
    previous = id;
  }
  return amended;
}

function idsOf(moves: readonly Move[], wording: RegExp): string[] {
  return moves.flatMap(([id, reason]) => (wording.test(reason) ? id : []));
}

/** Reads HEAD's reflog, oldest entry first. */
async function readMoves(folder: HostFolder, env?: GitOptions['env']): Promise<Move[]> {
  const args = [
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '-z',
    '--format=%H%n%gs',
    'HEAD',
    '--',
  ];
  const records = fieldsOf(await git(folder, args, { env, accepts: () => true }));
  return records.reverse().map((record) => {
    const [id = '', reason = ''] = record.split('\n');
    return [id, reason];
  });
}

async function readCommits(folder: HostFolder, ...selection: string[]): Promise<Commit[]> {
  const flags = ['--ignore-missing', '--no-show-signature', '-z', '--format=%H %P%n%ae %at %s'];
  return fieldsOf(await git(folder, ['log', ...flags, ...selection, '--'])).map((record) => {
    const [ids = '', identity = ''] = record.split('\n');
    const [id = '', ...parents] = ids.trim().split(' ');
    return { id, parents, identity };
  });
}
