import { KeyedLocks } from '../base/keyed-locks';
import { sha256 } from '../base/sha256';
import { doubtsIn, isCounted, type Attribution, type ChangeSets } from '../checkpoints/change-sets';
import type { Checkpoint } from '../checkpoints/checkpoint';
import { idsOf, withCounts, type Counted } from '../checkpoints/paired-changes';
import type { OpenStore } from '../checkpoints/store/open-store';
import type { Catalog } from '../sessions/catalog';
import { currentVersions } from './current-versions';
import { isChange, netChanges, type Baselines, type NetChange } from './net-changes';
import { totalsOf } from './tracking/change-cards';

export interface SessionChangeParts {
  readonly changeSets: ChangeSets;
  readonly catalog: Catalog;
}

interface Remembered {
  readonly baselines: Baselines;
  key?: string;
  files: (NetChange & Counted)[];
}

const rememberedSessions = 16;
const remembered = new WeakMap<OpenStore, Map<string, Remembered>>();
const oneAtATime = new KeyedLocks();

/**
 * What all of a session's turns have changed in the files as they are `now`. It also stores the totals
 * that the sidebar shows. Call it while using the store.
 */
export function sessionChanges(
  { changeSets, catalog }: SessionChangeParts,
  store: OpenStore,
  { sessionId, cwd, now }: { sessionId: string; cwd: string; now: Checkpoint },
): Promise<(NetChange & Counted & Pick<Attribution, 'doubt'>)[]> {
  return oneAtATime.hold(sessionId, async () => {
    const entries = changeSets
      .turnsWithChanges(sessionId)
      .filter(({ storeId }) => storeId === store.id)
      .reverse()
      .flatMap((turn) => turn.entries.filter((entry) => isCounted(entry) && !entry.isUndone));
    const last = memoryOf(store, sessionId);
    const current = await currentVersions(store.objects, cwd, now, entries);
    const changes = await netChanges(store.objects, current, entries, last.baselines);

    const key = sha256(JSON.stringify(changes));
    if (key !== last.key) last.files = await withCounts(store.objects, changes.filter(isChange));
    last.key = key;
    const doubts = doubtsIn(entries);
    const files = last.files.map((file) => ({ ...file, doubt: doubts.get(file.path) }));
    const uncertainFiles = files.filter(({ doubt }) => doubt).length;
    catalog.setChangeTotals(sessionId, { ...totalsOf(files), uncertainFiles });
    return files;
  });
}

/** The baselines are contents that no record names, so they are pinned for as long as they are remembered. */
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
