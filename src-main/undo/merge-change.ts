import type { FileChange } from '../checkpoints/change-sets';
import { isSameVersion, type Version } from '../checkpoints/checkpoint';
import type { ObjectStore } from '../checkpoints/store/object-store';
import { linkMode } from '../hosts/disk';
import { mergeContents } from '../checkpoints/store/merge-contents';

export interface MergeResult {
  /** The resulting version. After a conflict, it is the version that overwriting the file would give. */
  readonly version: Version | null;
  readonly how: 'plain' | 'merged' | 'conflict';
}

/** Applies a change to a file whose current version is `now`, using a three-way merge if needed. */
export async function mergeChange(
  objects: ObjectStore,
  now: Version | null,
  { from, to }: Pick<FileChange, 'from' | 'to'>,
): Promise<MergeResult> {
  const conflict: MergeResult = { version: to, how: 'conflict' };
  if (isSameVersion(now, from) || isSameVersion(now, to)) return { version: to, how: 'plain' };
  if (!now || !from) return conflict;
  const isLink = [now, from, to].some((version) => version?.mode === linkMode);
  if (isLink || (!to && now.id !== from.id)) return conflict;
  if (!to) return { version: null, how: 'plain' };

  const mode = now.mode === from.mode ? to.mode : now.mode;
  if (now.id === from.id || now.id === to.id) return { version: { id: to.id, mode }, how: 'plain' };
  const id = from.id === to.id ? now.id : await mergeContents(objects, now.id, from.id, to.id);
  if (id) return { version: { id, mode }, how: 'merged' };
  return { ...conflict, version: { id: to.id, mode } };
}
