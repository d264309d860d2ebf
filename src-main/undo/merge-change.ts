import type { FileChange } from '../checkpoints/change-sets';
import { isSameVersion, type Version } from '../checkpoints/checkpoint';
import type { ObjectStore } from '../checkpoints/store/object-store';
import { linkMode } from '../hosts/disk';
import { mergeContents } from '../checkpoints/store/merge-contents';

/** Why a change cannot be merged, as an undo words it. Apply has its own wording for each reason. */
export const conflicts = {
  deleted: 'The file has been deleted since',
  created: 'A different file with this name has been created since',
  changed: 'The file has been changed since',
  sameLines: 'Conflict: the same lines have changed since, or the file is binary',
} as const;

export type Conflict = (typeof conflicts)[keyof typeof conflicts];

export interface MergeResult {
  /** The resulting version. After a conflict, it is the version that overwriting the file would give. */
  readonly version: Version | null;
  readonly how: 'plain' | 'merged' | { readonly conflict: string };
}

/** Applies a change to a file whose current version is `now`, using a three-way merge if needed. */
export async function mergeChange(
  objects: ObjectStore,
  now: Version | null,
  { from, to }: Pick<FileChange, 'from' | 'to'>,
): Promise<MergeResult> {
  const conflict = (reason: Conflict): MergeResult => ({ version: to, how: { conflict: reason } });
  if (isSameVersion(now, from) || isSameVersion(now, to)) return { version: to, how: 'plain' };
  if (!now) return conflict(conflicts.deleted);
  if (!from) return conflict(conflicts.created);
  const isLink = [now, from, to].some((version) => version?.mode === linkMode);
  if (isLink || (!to && now.id !== from.id)) return conflict(conflicts.changed);
  if (!to) return { version: null, how: 'plain' };

  const mode = now.mode === from.mode ? to.mode : now.mode;
  if (now.id === from.id || now.id === to.id) return { version: { id: to.id, mode }, how: 'plain' };
  const id = from.id === to.id ? now.id : await mergeContents(objects, now.id, from.id, to.id);
  if (id) return { version: { id, mode }, how: 'merged' };
  return { ...conflict(conflicts.sameLines), version: { id: to.id, mode } };
}
