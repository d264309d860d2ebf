import type { FileChange } from '../checkpoints/change-sets';
import { isSameVersion, type Version } from '../checkpoints/checkpoint';
import type { ObjectStore } from '../checkpoints/store/object-store';
import { linkMode } from '../hosts/disk';

export interface Carried {
  /** For a conflict, what overwriting would give. */
  readonly version: Version | null;
  readonly how: 'plain' | 'merged' | { readonly conflict: string };
}

/** Carries the difference from one version of a file to another into that file as it is now. */
export async function carry(
  objects: ObjectStore,
  now: Version | null,
  { from, to }: Pick<FileChange, 'from' | 'to'>,
): Promise<Carried> {
  const conflict = (reason: string): Carried => ({ version: to, how: { conflict: reason } });
  if (isSameVersion(now, from) || isSameVersion(now, to)) return { version: to, how: 'plain' };
  if (!now) return conflict('It has been deleted since');
  if (!from) return conflict('Another file has been put there since');
  const isLink = [now, from, to].some((version) => version?.mode === linkMode);
  if (isLink || (!to && now.id !== from.id)) return conflict('It has been changed since');
  if (!to) return { version: null, how: 'plain' };

  const mode = now.mode === from.mode ? to.mode : now.mode;
  if (now.id === from.id || now.id === to.id) return { version: { id: to.id, mode }, how: 'plain' };
  const id = from.id === to.id ? now.id : await objects.merge(now.id, from.id, to.id);
  if (id) return { version: { id, mode }, how: 'merged' };
  return {
    ...conflict('It has been changed since, in the same lines or as a binary'),
    version: { id: to.id, mode },
  };
}
