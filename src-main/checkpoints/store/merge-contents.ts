import { randomUUID } from 'node:crypto';
import { lineEndsAdapter } from './line-ends';
import type { ObjectStore } from './object-store';

const cachedMerges = 1000;

/**
 * Applies the change from `base` to `other` to `own` with a three-way merge, and returns the id of the stored
 * result. Returns null for a conflict or a binary file.
 */
export async function mergeContents(
  objects: ObjectStore,
  own: string,
  base: string,
  other: string,
): Promise<string | null> {
  const { merges } = objects;
  const ids = [own, base, other];
  const known = merges.get(ids.join());
  if (known !== undefined) return known;
  const result = await runMergeFile(objects, ids);
  if (merges.size >= cachedMerges) merges.clear();
  merges.set(ids.join(), result);
  return result;
}

async function runMergeFile(objects: ObjectStore, ids: readonly string[]): Promise<string | null> {
  const { disk } = objects.host;
  const contents = await objects.readAll(ids);
  const folder = `${objects.path}/merging/${randomUUID()}`;
  await disk.makeTree(folder);
  try {
    const [own, base] = ids.map((id) => contents.get(id));
    const adapt = lineEndsAdapter(base, own);
    for (const [id, bytes] of contents) {
      await disk.put(folder, id, { bytes: adapt(bytes), mode: 0o600 }, true);
    }
    const files = ids.map((id) => `${folder}/${id}`);
    const merged = await objects.git(['merge-file', '--stdout', ...files], { accepts: () => true });
    return merged.code === 0 ? await objects.add(merged.output) : null;
  } finally {
    await disk.removeTree(folder);
  }
}
