// Reads where a branch stands against its base and its remote. Nothing here touches the checkout or the network.
import type { BaseStanding, Incoming, RemoteStanding, Standing } from '#contract/landing';
import { sha256 } from '../../base/sha256';
import type { BaseBranch } from '../../git/base-branch';
import { readCheckout, type Checkout } from '../../git/branch';
import {
  changedPaths,
  countCommits,
  hasEverHeld,
  isAncestor,
  mergeBase,
  readBranchStart,
} from '../../git/history';
import { isSquashedInto, previewMerge } from '../../git/merge-preview';
import { uncommittedPaths } from '../../git/working-changes';
import { resolved } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import { readStates } from '../../runtimes/shell/script';
import type { FolderOwner } from '../../sessions/session-folders';
import type { BranchKey, BranchRecord } from '../branch-records';
import type { StandingParts } from '../publishing-parts';
import { remoteAddress } from '../pull-requests/remote-address';
import { topOf } from '../repository-top';
import { readUnfinished } from '../update/unfinished';

export interface Reading {
  readonly standing: Standing;
  readonly checkout: Checkout;
  /** Null for a detached HEAD. During a rebase, this is the branch that is being rebased. */
  readonly key: BranchKey | null;
  readonly uncommitted: readonly string[];
}

interface Tip {
  readonly ref: string;
  readonly commit: string;
}

type Comparison = Pick<Standing, 'base' | 'incoming' | 'remote' | 'isDefault' | 'isMerged'>;

const notCompared: Comparison = {
  base: null,
  incoming: null,
  remote: null,
  isDefault: false,
  isMerged: false,
};

/** Caches each folder's last comparison, which stays valid until one of the compared refs moves. */
const comparisons = new Map<string, { readonly of: string; readonly comparison: Comparison }>();

/** Returns null if the folder is not in a git repository. */
export async function readBranch(
  parts: StandingParts,
  owner: FolderOwner,
  folder: HostFolder,
): Promise<Reading | null> {
  const checkout = await readCheckout(folder, parts.folders.baseBranchOf(owner));
  if (!checkout) return null;
  const { head, state, operation } = checkout;
  const branch = state.branch ?? operation?.start?.branch?.replace('refs/heads/', '') ?? null;
  const key = branch ? { workspaceId: owner.workspaceId, branch } : null;
  const record = key ? await readRecord(parts, folder, key, checkout) : {};
  const isMoving = !!key && parts.branches.isMoving(key);

  const [uncommitted, unfinished, comparison] = await Promise.all([
    uncommittedPaths(folder),
    readUnfinished(folder, checkout, record.move),
    key && head && state.branch ? compare(parts, folder, key, head, checkout) : notCompared,
  ]);
  const isApplied =
    !!record.appliedAt && record.appliedAt === (await digestOf(folder, head, uncommitted));
  const isLanded =
    uncommitted.length === 0 &&
    (comparison.isMerged || (await isMergedOnHost(folder, record, head)));
  const standing: Standing = {
    ...comparison,
    ...{ branch, head, obstacle: state.obstacle, uncommitted: uncommitted.length },
    unfinished: isMoving && unfinished?.isCutShort ? null : unfinished,
    isMerged: (isApplied || isLanded) && !(await hasWorkOutside(parts, owner, folder, checkout)),
    pullRequest: record.pullRequest ?? null,
    pullRequestProblem: null,
  };
  return { standing, checkout, key, uncommitted };
}

/**
 * Whether the session's worktree has uncommitted changes outside the project, which may be a
 * subfolder of its repository.
 */
async function hasWorkOutside(
  { worktrees }: StandingParts,
  { sessionId }: FolderOwner,
  folder: HostFolder,
  checkout: Checkout,
): Promise<boolean> {
  if (!checkout.prefix || !sessionId || !worktrees.ofSession(sessionId)) return false;
  const paths = await uncommittedPaths(topOf(folder, checkout));
  return paths.some((path) => !path.startsWith(checkout.prefix));
}

/** Reads a branch's record, after clearing the parts that are out of date. */
async function readRecord(
  { branches }: StandingParts,
  folder: HostFolder,
  key: BranchKey,
  { operation }: Checkout,
): Promise<BranchRecord> {
  const start = await readBranchStart(folder, key.branch);
  if (start) branches.noteStart(key, start);
  // If the ref has moved, git finished the move before it was killed. Clear the record, or a later
  // `git reset` would make the move look interrupted.
  const { move } = branches.get(key);
  const isOver = move && !operation && (await resolved(folder, move.ref)) !== move.from;
  if (isOver && branches.get(key).move?.startedAt === move.startedAt) {
    branches.change(key, { move: undefined });
  }
  return branches.get(key);
}

/** Returns a hash that changes whenever HEAD or an uncommitted file does. */
export async function digestOf(
  folder: HostFolder,
  head: string | null,
  uncommitted: readonly string[],
): Promise<string> {
  return sha256(
    JSON.stringify([head, uncommitted, [...(await readStates(folder, uncommitted))].sort()]),
  );
}

/**
 * Returns the base's local ref, and its remote-tracking ref on the most trusted remote. A fork's
 * stale ref is left out.
 */
export function copiesOf({ refs }: BaseBranch): { local?: string; fetched?: string } {
  return {
    local: refs.find((ref) => ref.startsWith('refs/heads/')),
    fetched: refs.find((ref) => ref.startsWith('refs/remotes/')),
  };
}

async function isMergedOnHost(
  folder: HostFolder,
  { pullRequest }: BranchRecord,
  head: string | null,
): Promise<boolean> {
  return pullRequest?.state === 'merged' && !!head && isAncestor(folder, head, pullRequest.head);
}

async function compare(
  parts: StandingParts,
  folder: HostFolder,
  key: BranchKey,
  head: string,
  checkout: Checkout,
): Promise<Comparison> {
  const { base, refs, state } = checkout;
  const { branch } = key;
  const tipOf = (ref: string | null | undefined): Tip | null => {
    const commit = ref && refs.get(ref)?.commit;
    return commit ? { ref, commit } : null;
  };
  const copies = base ? copiesOf(base) : {};
  const local = tipOf(copies.local);
  const fetched = tipOf(copies.fetched);
  const own = tipOf(state.remote && `refs/remotes/${state.remote}/${branch}`);
  const place = `${folder.host.id} ${folder.cwd}`;
  const { start } = parts.branches.get(key);
  const of = JSON.stringify([branch, start, head, local, fetched, own, state]);
  const known = comparisons.get(place);
  if (known?.of === of) return known.comparison;

  const bases = [local, fetched].filter((tip) => tip !== null);
  const commits = bases.map(({ commit }) => commit);
  const ahead = await countCommits(folder, head, commits);
  const isDefault = !base || base.name === branch || isRemoteDefault(checkout, branch);
  const remote = await remoteStanding(folder, checkout, { branch, head, own, ahead });
  const isMerged =
    !isDefault && (await isMergedIntoBase(parts, folder, key, { head, ahead, bases: commits }));
  const pulled = own && !remote?.isRewritten ? await incomingFrom(folder, head, [own]) : null;
  const incoming = pulled ?? (isMerged ? null : await incomingFrom(folder, head, bases));

  const baseStanding: BaseStanding | null = base && {
    name: base.name,
    ahead,
    localCommit: local?.commit ?? null,
  };
  const comparison = { base: baseStanding, incoming, remote, isDefault, isMerged };
  comparisons.set(place, { of, comparison });
  return comparison;
}

function isRemoteDefault({ refs, state }: Checkout, branch: string): boolean {
  const place = `refs/remotes/${state.remote}/`;
  const target = refs.get(`${place}HEAD`)?.target;
  return target ? target === place + branch : ['main', 'master'].includes(branch);
}

async function remoteStanding(
  folder: HostFolder,
  { state }: Checkout,
  { branch, head, own, ahead }: { branch: string; head: string; own: Tip | null; ahead: number },
): Promise<RemoteStanding | null> {
  if (!state.remote) return null;
  const unpushed = state.unpushed ?? (state.isPushed ? 0 : ahead);
  const hasDiverged = own && unpushed > 0 && !(await isAncestor(folder, own.commit, head));
  return {
    name: state.remote,
    commit: own?.commit ?? (state.isPushed ? head : null),
    unpushed,
    isRewritten: !!hasDiverged && (await hasEverHeld(folder, branch, own.commit)),
    hasPullRequests: (await remoteAddress(folder, state.remote)) !== null,
  };
}

/**
 * Whether a base has the branch's work. A branch with no commits of its own is trivially in its
 * base, so it counts only if it was once ahead.
 */
async function isMergedIntoBase(
  { branches }: StandingParts,
  folder: HostFolder,
  key: BranchKey,
  { head, ahead, bases }: { head: string; ahead: number; bases: readonly string[] },
): Promise<boolean> {
  const { lastAhead } = branches.get(key);
  if (ahead === 0) return !!lastAhead && (await isAncestor(folder, lastAhead, head));
  branches.change(key, { lastAhead: head });
  return isSquashedIntoAny(folder, head, bases);
}

async function isSquashedIntoAny(
  folder: HostFolder,
  head: string,
  bases: readonly string[],
): Promise<boolean> {
  for (const base of new Set(bases)) {
    const fork = await mergeBase(folder, head, base);
    // Commits that cancel each other out add nothing to any base, and yet have not been merged.
    if (!fork || fork === base || (await changedPaths(folder, fork, head)).length === 0) continue;
    const { tree, conflicts } = await previewMerge(folder, base, head);
    const addsNothing =
      conflicts.length === 0 && tree === (await resolved(folder, `${base}^{tree}`));
    if (addsNothing || (await isSquashedInto(folder, head, base))) return true;
  }
  return false;
}

/**
 * Picks the tip with the most commits that HEAD lacks. If one tip contains the other, that picks
 * the newer tip.
 */
async function incomingFrom(
  folder: HostFolder,
  head: string,
  tips: readonly Tip[],
): Promise<Incoming | null> {
  const counted = await Promise.all(
    tips.map(async (tip) => ({ ...tip, count: await countCommits(folder, tip.commit, [head]) })),
  );
  const [best] = counted.sort((a, b) => b.count - a.count);
  if (!best?.count) return null;
  const { conflicts } = await previewMerge(folder, head, best.commit);
  return { ...best, name: best.ref.replace(/^refs\/(heads|remotes)\//, ''), conflicts };
}
