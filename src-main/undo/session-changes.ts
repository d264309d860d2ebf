import { KeyedLocks } from '../base/keyed-locks';
import { sha256 } from '../base/sha256';
import {
  doubtsIn,
  isCounted,
  type Attribution,
  type ChangeEntry,
} from '../checkpoints/change-sets';
import type { Checkpoint, Version } from '../checkpoints/checkpoint';
import { idsOf, withCounts, type LineCounts } from '../checkpoints/version-pairs';
import type { ObjectStore } from '../checkpoints/store/object-store';
import type { OpenStore } from '../checkpoints/store/open-store';
import { currentVersions } from './current-versions';
import { isChange, netChanges, type Baselines, type NetChange } from './net-changes';
import { doubts } from './tracking/attribution';
import { totalsOf } from './tracking/change-cards';
import { Upstream } from './upstream';
import type { TrackingParts } from './tracking/tracking-parts';

interface Remembered {
  readonly baselines: Baselines;
  key?: string;
  files: (NetChange & LineCounts)[];
}

const rememberedSessions = 16;
const remembered = new WeakMap<OpenStore, Map<string, Remembered>>();
const oneAtATime = new KeyedLocks();

/**
 * Lists the net changes of all a session's turns, as of the checkpoint `now`, and saves the totals that the
 * sidebar shows. The caller must hold the store's lock.
 */
export function sessionChanges(
  { changeSets, catalog, worktrees }: Pick<TrackingParts, 'changeSets' | 'catalog' | 'worktrees'>,
  store: OpenStore,
  { sessionId, cwd, now }: { sessionId: string; cwd: string; now: Checkpoint },
): Promise<(NetChange & LineCounts & Pick<Attribution, 'doubt'>)[]> {
  return oneAtATime.hold(sessionId, async () => {
    const turns = changeSets
      .turnsWithChanges(sessionId)
      .filter(({ storeId }) => storeId === store.id)
      .reverse();
    const standing = turns.flatMap((turn) =>
      turn.entries.filter((entry) => isCounted(entry) && !entry.isUndone),
    );
    const entries = standing.filter((entry) => !isFromCommits(entry));
    const last = memoryOf(store, sessionId);
    const current = await currentVersions(store.objects, cwd, now, entries);
    const changes = await withConflictsRebased(
      store.objects,
      await netChanges(store.objects, current, entries, last.baselines),
      standing.filter(isFromCommits),
      () => {
        const worktree = worktrees.ofSession(sessionId);
        const start = turns[0]?.opening.head;
        const own = worktree && worktrees.historyOf(worktree.id);
        const folder = { host: store.objects.host, cwd };
        return start && now.head
          ? Upstream.of(store.objects, folder, { ...own, start, head: now.head })
          : null;
      },
    );

    const key = sha256(JSON.stringify(changes));
    if (key !== last.key) last.files = await withCounts(store.objects, changes.filter(isChange));
    last.key = key;
    const reasons = doubtsIn(entries);
    const files = last.files.map((file) => ({ ...file, doubt: reasons.get(file.path) }));
    const uncertainFiles = files.filter(({ doubt }) => doubt).length;
    catalog.setChangeTotals(sessionId, { ...totalsOf(files), uncertainFiles });
    return files;
  });
}

/** What a pull, merge, rebase or branch switch wrote is others' work, even if the turn ran the command. */
function isFromCommits({ isFromOperation, doubt }: ChangeEntry): boolean {
  return !!isFromOperation || doubt === doubts.followedHead;
}

/**
 * If the session resolved a conflict in a file, compares the file with the upstream version instead of the
 * version with conflict markers.
 */
async function withConflictsRebased(
  objects: ObjectStore,
  changes: readonly NetChange[],
  fromCommits: readonly ChangeEntry[],
  findUpstream: () => Promise<Upstream> | null,
): Promise<NetChange[]> {
  const brought = new Set(fromCommits.map(({ path }) => path));
  const hasMarkers = async (version: Version | null): Promise<boolean> =>
    !!version && /^<{7} /m.test((await objects.read(version.id)).toString('latin1'));
  let upstream: Upstream | null | undefined;
  const rebased: NetChange[] = [];
  for (const change of changes) {
    const { path, before, after, isWhole } = change;
    const hadConflict = brought.has(path) && (!isWhole || (await hasMarkers(before)));
    if (hadConflict) upstream ??= await findUpstream();
    const known = hadConflict && upstream?.paths.has(path) && upstream;
    rebased.push(known ? { ...change, before: await known.versionOf(path, after) } : change);
  }
  return rebased;
}

/** Returns a session's cache, and pins its baselines so that pruning does not delete them. */
function memoryOf(store: OpenStore, sessionId: string): Remembered {
  const sessions = remembered.get(store) ?? new Map<string, Remembered>();
  remembered.set(store, sessions);
  const memory = sessions.get(sessionId) ?? { baselines: new Map(), files: [] };
  sessions.delete(sessionId);
  sessions.set(sessionId, memory);
  for (const id of [...sessions.keys()].slice(0, -rememberedSessions)) sessions.delete(id);

  store.pinned.set('sessions', () => ({
    trees: [],
    contents: [...sessions.values()].flatMap(({ files }) => files.flatMap(idsOf)),
  }));
  return memory;
}
