// Schema v5 gave each worktree its own store. The migration points the records at the project's store, but
// cannot copy the objects, because a store may be on a host that is offline. This file copies them later.
import type { Log } from '../../base/log';
import type { Database } from '../../database/database';
import { HostUnreachableError } from '../../hosts/host';
import { DamagedStoreError, suggestsDamage } from '../checkpoint';
import type { ObjectStore } from './object-store';
import { storeAt, type OpenStore } from './open-store';
import { repair } from './repair';

interface Import {
  readonly number: number;
  readonly olderStoreId: string | null;
  readonly content: string | null;
}

/** An import that fails stays on record, and is retried the next time the store is used. */
export async function importOlderStores(
  database: Database,
  { id, objects }: OpenStore,
  log: Log,
): Promise<void> {
  const imports = database.all<Import>('SELECT * FROM store_imports WHERE storeId = ?', id);
  const attempt = async (done: readonly Import[], work: () => Promise<void>): Promise<void> => {
    try {
      await objects.prepare();
      await work();
      for (const { number } of done) {
        database.run('DELETE FROM store_imports WHERE number = ?', number);
      }
    } catch (error) {
      if (error instanceof HostUnreachableError) throw error;
      log('Could not copy in an older store of checkpoints', error);
    }
  };

  const contents = imports.filter(({ content }) => content !== null);
  await attempt(contents, async () => {
    await objects.addAll(contents.map(({ content }) => Buffer.from(content ?? '')));
    // Schema v5 kept a single index file in the store. Each folder now has its own index.
    await objects.host.disk.put(objects.path, 'index', null);
  });
  for (const one of imports) {
    const older = one.olderStoreId && (await storeAt(one.olderStoreId, objects.host));
    if (older) await attempt([one], () => moveIn(objects, older));
  }
}

async function moveIn(objects: ObjectStore, older: ObjectStore): Promise<void> {
  if (await older.exists()) {
    await copyAll(objects, older).catch(async (error: unknown) => {
      if (!suggestsDamage(error)) throw error;
      for (const store of [older, objects]) await repair(store);
      await copyAll(objects, older);
    });
  }
  await objects.host.disk.removeTree(older.path);
}

/** Throws unless the new store ends up with every object of the old store, and each copy can be read back. */
async function copyAll(objects: ObjectStore, older: ObjectStore): Promise<void> {
  const wanted = await older.ids();
  const missing = [...wanted.difference(await objects.ids())];
  await objects.pack(missing, { borrowsFrom: `${older.path}/objects` });
  const isWhole = (await objects.readableAmong(missing)).length === missing.length;
  if (!isWhole || !wanted.isSubsetOf(await objects.ids())) throw new DamagedStoreError();
}
