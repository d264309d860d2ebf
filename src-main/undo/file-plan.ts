import type { ChangeEntry } from '../checkpoints/change-sets';
import { isSameVersion, type Version } from '../checkpoints/checkpoint';
import type { ObjectStore } from '../checkpoints/store/object-store';
import type { EntryUpdate, FileStep } from '../checkpoints/unfinished-undos';
import { mergeChange } from './merge-change';

/** `back` takes changes out of a folder, and `forward` puts them in. */
export type Direction = 'back' | 'forward';

/** An entry, with its change set's id and its index in that change set. */
export interface PlacedEntry extends Pick<EntryUpdate, 'changeSetId' | 'index'> {
  readonly entry: ChangeEntry;
}

/** The result of applying a series of entries to one file. */
export interface FilePlan extends FileStep {
  readonly updates: readonly EntryUpdate[];
  readonly hasMerged: boolean;
  readonly conflict: string | null;
}

export async function planFile(
  objects: ObjectStore,
  path: string,
  was: Version | null,
  entries: readonly PlacedEntry[],
  direction: Direction,
): Promise<FilePlan> {
  let plan: FilePlan = { path, was, becomes: was, updates: [], hasMerged: false, conflict: null };
  for (const { changeSetId, index, entry } of entries) {
    const found = plan.becomes;
    const { version, how } = await mergeChange(objects, found, entry);
    const conflict = typeof how === 'object' ? how.conflict : null;
    const way = isSameVersion(found, version)
      ? { from: entry.to, to: entry.from }
      : { from: version, to: found };
    const hasOverwritten = conflict !== null || entry.hasOverwritten;
    const update = {
      changeSetId,
      index,
      path,
      ...way,
      isUndone: direction === 'back',
      hasOverwritten,
    };
    plan = {
      ...plan,
      becomes: version,
      updates: [...plan.updates, update],
      hasMerged: plan.hasMerged || how === 'merged',
      conflict: plan.conflict ?? conflict,
    };
  }
  return plan;
}
