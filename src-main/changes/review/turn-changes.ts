import { Refused } from '#contract/reply';
import type { ReviewedFile, Scope } from '#contract/review';
import { sha256 } from '../../base/sha256';
import {
  effectOf,
  type ChangeLog,
  type LedgerEntry,
  type TurnChangeRecord,
} from '../../checkpoints/change-log';
import { isSameVersion, type Checkpoint } from '../../checkpoints/checkpoint';
import type { CheckpointStores } from '../../checkpoints/checkpoint-stores';
import type { OpenStore } from '../../checkpoints/open-store';
import { changesAmong, type Pair } from '../../checkpoints/paired-changes';
import { carry } from '../carry';
import type { Place } from './place';

export interface TurnChangeParts {
  readonly changeLog: ChangeLog;
  readonly stores: CheckpointStores;
}

type StatedPair = Pair & Pick<ReviewedFile, 'state'>;

/** While neither the folder nor the ledgers change, a refresh costs one capture. */
const lastListed = new WeakMap<OpenStore, { key: string; files: ReviewedFile[] }>();

/**
 * What one turn or all of a session's turns have changed. Each file is shown as it is now, against what
 * an undo would make of it, so its line numbers are those that an editor shows.
 */
export async function turnChanges(
  parts: TurnChangeParts,
  place: Place,
  scope: Scope,
): Promise<ReviewedFile[]> {
  const { host, cwd } = place.folder;
  const storeId = recordsIn(parts, place, scope)[0]?.storeId;
  if (!storeId) return [];

  return parts.stores.use(storeId, host, async (store) => {
    const now = await store.capture(cwd);
    // Read again, since a turn may have been closed or undone while this waited.
    const records = recordsIn(parts, place, scope).filter((one) => one.storeId === storeId);
    const ledgers = records.map(({ opening, effect }) => effect?.files ?? opening.tree);
    const key = sha256(JSON.stringify([scope.kind, now.tree, now.otherModes, ledgers]));
    const last = lastListed.get(store);
    if (last?.key === key) return last.files;

    parts.stores.noteUsed(storeId);
    const entries: LedgerEntry[] = [];
    for (const { opening, effect } of records) {
      const { files } = effect ?? effectOf(opening, now, await store.difference(opening, now));
      entries.push(...files);
    }
    const files = await describe(store, await pairsOf(store, now, entries, scope));
    lastListed.set(store, { key, files });
    return files;
  });
}

/** The newest first. */
function recordsIn(
  { changeLog }: TurnChangeParts,
  { sessionId }: Place,
  scope: Scope,
): TurnChangeRecord[] {
  if (!sessionId) return [];
  if (scope.kind === 'turn' && scope.turnId) {
    const record = changeLog.find({ sessionId, turnId: scope.turnId });
    if (record) return [record];
    throw new Refused('not_found', 'That turn’s checkpoints are gone, so it cannot be shown.');
  }
  const turns = changeLog.withChanges(sessionId).slice(0, scope.kind === 'turn' ? 1 : undefined);
  return turns.flatMap((turn) => changeLog.find(turn) ?? []);
}

async function pairsOf(
  { objects }: OpenStore,
  now: Checkpoint,
  entries: readonly LedgerEntry[],
  { kind }: Scope,
): Promise<StatedPair[]> {
  const current = await objects.files(now);
  const pairs = new Map<string, StatedPair>();
  for (const entry of entries) {
    const { path, from, to, isUndone } = entry;
    if (isUndone) {
      if (kind === 'turn') pairs.set(path, { path, before: from, after: to, state: 'undone' });
      continue;
    }
    const after = current.get(path) ?? null;
    const soFar = pairs.get(path);
    const { version, how } = await carry(objects, soFar ? soFar.before : after, entry);
    const isBuried = kind === 'turn' && typeof how === 'object';
    pairs.set(
      path,
      isBuried
        ? { path, before: to, after: from, state: 'superseded' }
        : { path, before: version, after },
    );
  }
  return [...pairs.values()].filter(({ before, after }) => !isSameVersion(before, after));
}

async function describe(store: OpenStore, pairs: readonly StatedPair[]): Promise<ReviewedFile[]> {
  const byPath = new Map(pairs.map((pair) => [pair.path, pair]));
  const files = new Map<string, ReviewedFile>(
    pairs.map((pair) => [pair.path, { ...pair, storeId: store.id, added: 0, removed: 0 }]),
  );
  for (const { path, oldPath, lines } of await changesAmong(store.objects, pairs)) {
    const [file, source] = [files.get(path), byPath.get(oldPath ?? path)];
    if (!file || !source) continue;
    if (oldPath) files.delete(oldPath);
    const state = file.state ?? source.state;
    files.set(path, { ...file, ...lines, oldPath, before: source.before, state });
  }
  return [...files.values()];
}
