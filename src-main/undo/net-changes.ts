// Computes the net effect of change set entries on the current files. The turn's card, the review and the
// sidebar all count lines this way, so their numbers agree. They leave out changes that are attributed to
// someone else, but include uncertain changes.
import { setImmediate as breathe } from 'node:timers/promises';
import { sha256 } from '../base/sha256';
import { versionIdsOf, type FileChange } from '../checkpoints/change-sets';
import { DamagedStoreError, isSameVersion, type Version } from '../checkpoints/checkpoint';
import type { VersionPair } from '../checkpoints/version-pairs';
import { idOf, type ObjectStore } from '../checkpoints/store/object-store';
import { linkMode } from '../hosts/disk';
import { bytesOf, linesOf, withoutChange } from './line-changes';

export interface NetChange extends VersionPair {
  /** False if later edits have replaced some of what the entries did. */
  readonly isWhole: boolean;
}

type Baseline = Pick<NetChange, 'before' | 'isWhole'>;

/** A cache of the baselines that needed a line-by-line comparison, reused between calls of `netChanges`. */
export type Baselines = Map<string, Baseline>;

/**
 * Pairs each file's current version with its baseline: the version that it would have without `entries`. The
 * entries must be ordered oldest first.
 */
export async function netChanges(
  objects: ObjectStore,
  current: ReadonlyMap<string, Version | null>,
  entries: readonly FileChange[],
  known: Baselines = new Map(),
): Promise<NetChange[]> {
  const unused = new Set(known.keys());
  const changes: NetChange[] = [];
  for (const [path, own] of Map.groupBy(entries, (entry) => entry.path)) {
    const after = current.get(path) ?? null;
    const fileChanges = joined(own).reverse();
    const [first] = fileChanges;
    if (first && fileChanges.length === 1 && isSameVersion(first.from, after)) {
      changes.push({ path, before: first.to, after, isWhole: true });
      continue;
    }
    const key = sha256(JSON.stringify([after, fileChanges]));
    const baseline = known.get(key) ?? (await baselineOf(objects, after, fileChanges));
    known.set(key, baseline);
    unused.delete(key);
    changes.push({ path, after, ...baseline });
  }
  for (const key of unused) known.delete(key);
  return changes;
}

export function isChange({ before, after }: VersionPair): boolean {
  return !isSameVersion(before, after);
}

/** Merges each change to a file into the previous change, unless another edit came between them. */
function joined(entries: readonly FileChange[]): FileChange[] {
  const fileChanges: FileChange[] = [];
  for (const { path, from, to } of entries) {
    const last = fileChanges.at(-1);
    const first = last && isSameVersion(last.from, to) ? fileChanges.pop() : undefined;
    fileChanges.push({ path, from, to: first ? first.to : to });
  }
  return fileChanges;
}

async function baselineOf(
  objects: ObjectStore,
  now: Version | null,
  newestFirst: readonly FileChange[],
): Promise<Baseline> {
  const contents = new Map<string, Buffer>();
  try {
    for await (const batch of objects.contents(
      [...versionIdsOf(newestFirst), now?.id ?? []].flat(),
    )) {
      for (const [id, bytes] of batch) contents.set(id, bytes);
    }
  } catch (error) {
    if (error instanceof DamagedStoreError) return { before: now, isWhole: false };
    throw error;
  }
  const textOf = (version: Version | null) =>
    version?.mode === linkMode ? undefined : linesOf(contents.get(version?.id ?? ''));

  let [version, isWhole] = [now, true];
  for (const { from, to } of newestFirst) {
    if (isSameVersion(version, to)) continue;
    if (isSameVersion(version, from) || (version && version.id === from?.id && !to)) {
      version = to;
      continue;
    }
    const [current, before, after] = [version, to, from].map(textOf);
    if (!version || !from || !current || !before || !after) {
      isWhole = false;
      continue;
    }
    const rest = withoutChange(current, { before, after });
    const bytes = bytesOf(rest.lines);
    contents.set(idOf(bytes), bytes);
    const mode = to && version.mode === from.mode ? to.mode : version.mode;
    version = to || bytes.length > 0 ? { id: idOf(bytes), mode } : null;
    isWhole &&= rest.isWhole;
    await breathe();
  }
  const bytes = version && version.id !== now?.id && contents.get(version.id);
  if (bytes) await objects.add(bytes);
  return { before: version, isWhole };
}
