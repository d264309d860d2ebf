import { firstLineOf, longDeadlineMs } from '../../git/git';
import { indexesFolder, indexPathOf } from '../capture/store-index';
import { DamagedStoreError, emptyTree, type Needs } from '../checkpoint';
import type { OpenStore } from './open-store';

export function allOf(needs: readonly Needs[]): Needs {
  return {
    trees: needs.flatMap(({ trees }) => trees),
    contents: needs.flatMap(({ contents }) => contents),
  };
}

/**
 * Deletes the index of every folder that is not listed, and returns the objects that the remaining indexes
 * and the store's pins need. The caller must hold the store's exclusive lock.
 */
export async function pruneIndexes(store: OpenStore, folders: readonly string[]): Promise<Needs> {
  const { objects } = store;
  const kept = new Set(folders.map(indexPathOf));
  store.forgetFolders((cwd) => !folders.includes(cwd));
  const trees: string[] = [];
  const indexes = (await objects.exists())
    ? await objects.host.disk.list(objects.path, [indexesFolder])
    : [];
  for (const index of indexes) {
    const env = { GIT_INDEX_FILE: `${objects.path}/${index}` };
    if (kept.has(index)) trees.push(firstLineOf(await objects.git(['write-tree'], { env })));
    else await objects.host.disk.put(objects.path, index, null);
  }
  // If an index refers to a lost object, git assumes that the file is stored and never stores it again.
  if (trees.length > 0 && !(await objects.isWhole(...trees))) throw new DamagedStoreError();
  return allOf([{ trees, contents: [] }, ...store.pinned.values().map((needs) => needs())]);
}

/**
 * Deletes the objects that are not in `needs`, and the leftovers of a killed git. Packed objects are deleted
 * only if `repacks` is set. The caller must hold the store's exclusive lock.
 */
export async function pruneStore(store: OpenStore, needs: Needs, repacks: boolean): Promise<void> {
  const { objects } = store;
  if (!(await objects.exists())) return;
  objects.merges.clear();
  const root = await rootOf(store, needs);
  const options = { deadlineMs: longDeadlineMs };
  await objects.git(['update-ref', 'refs/kept', root]);
  if (repacks) {
    await objects.git(['repack', '-a', '-d', '-q', '-n', '--no-write-bitmap-index'], options);
  }
  await objects.git(['prune', '--expire=now'], options);
  await objects.host.disk.removeTree(`${objects.path}/merging`);
}

/** The size on disk of each object that is needed, by its id. */
export async function diskSizes(store: OpenStore, needs: Needs): Promise<Map<string, number>> {
  const { objects } = store;
  if (!(await objects.exists())) return new Map();
  const root = await rootOf(store, needs);
  const ids = (await objects.reachable([root])).filter((id) => id !== root);
  const format = '--batch-check=%(objectname) %(objectsize:disk)';
  const { output } = await objects.git(['cat-file', format], { input: ids.join('\n') });
  const rows = String(output).matchAll(/^(\w+) (\d+)$/gm);
  return new Map(rows.map(([, id = '', bytes]) => [id, Number(bytes)]));
}

/**
 * Writes one tree that references every needed object. Git refuses to walk a tree that lost an object in a
 * repair, so such a tree is replaced by the blobs that it still has.
 */
async function rootOf({ objects }: OpenStore, needs: Needs): Promise<string> {
  // Git treats the empty tree as built in and does not store it, so `fsck` would report it as missing.
  const trees = new Set(needs.trees).difference(new Set([emptyTree]));
  const contents = new Set(needs.contents);
  if (!(await objects.isWhole(...trees))) {
    for (const tree of trees) {
      if (await objects.isWhole(tree)) continue;
      trees.delete(tree);
      const { output } = await objects.git(['ls-tree', '-r', tree], { accepts: () => true });
      for (const id of String(output).match(/\w+(?=\t)/g) ?? []) contents.add(id);
    }
  }
  const entries = [
    ...[...trees].map((id) => `040000 tree ${id}\t${id}\n`),
    ...[...(await objects.sizes([...contents])).keys()].map((id) => `100644 blob ${id}\t${id}\n`),
  ];
  return firstLineOf(await objects.git(['mktree'], { input: entries.join('') }));
}
