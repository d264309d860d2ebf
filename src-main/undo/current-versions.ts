import { isOutside, rootedAt } from '../base/path-rules';
import type { ChangeEntry } from '../checkpoints/change-sets';
import type { Checkpoint, Version } from '../checkpoints/checkpoint';
import { checkpointLimits } from '../checkpoints/limits';
import { idOf, type ObjectStore } from '../checkpoints/store/object-store';
import { HostUnreachableError } from '../hosts/host';

/** Returns the current version of each entry's file, unless the file is missing or cannot be stored. */
export async function currentVersions(
  objects: ObjectStore,
  cwd: string,
  now: Checkpoint,
  entries: readonly Pick<ChangeEntry, 'path' | 'from' | 'isUncaptured'>[],
): Promise<Map<string, Version>> {
  const paths = new Set(entries.flatMap(({ path }) => (isOutside(cwd, path) ? [] : path)));
  const versions = await objects.files(now, [...paths]);
  for (const { path, from, isUncaptured } of entries) {
    if (!isUncaptured || versions.has(path)) continue;
    const version = await storeSingleFile(objects, cwd, path, checkpointLimits.fileBytes, from);
    if (version) versions.set(path, version);
  }
  return versions;
}

/** Stores one file. Returns null if the file is missing, and undefined if it is too large or unreadable. */
export async function storeSingleFile(
  objects: ObjectStore,
  cwd: string,
  path: string,
  maxBytes: number,
  stored?: Version | null,
): Promise<Version | null | undefined> {
  const entry = await objects.host.disk
    .read(...rootedAt(cwd, path), maxBytes)
    .catch((error: unknown) => {
      if (error instanceof HostUnreachableError) throw error;
      return undefined;
    });
  if (!entry) return entry;
  const { bytes, mode } = entry;
  return { id: idOf(bytes) === stored?.id ? stored.id : await objects.add(bytes), mode };
}
