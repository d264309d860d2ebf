import { randomUUID } from 'node:crypto';
import { Refused } from '#contract/reply';
import type { Log } from '../../base/log';
import { SharedLock } from '../../base/shared-lock';
import type { Database } from '../../database/database';
import type { Host } from '../../hosts/host';
import { suggestsDamage } from '../checkpoint';
import type { CheckpointLimits } from '../limits';
import type { OpenStore } from './open-store';

export interface StoreRecord {
  readonly id: string;
  /** The project or the chat that the store belongs to. A project's worktrees share its store. */
  readonly owner: string;
  readonly hostId: string;
  readonly usedAt: number;
  /** The store's size on disk when it was last measured. Null if the store has been used since then. */
  readonly bytes: number | null;
}

type Work<Value> = (store: OpenStore) => Promise<Value>;

const select = 'SELECT id, owner, hostId, usedAt, bytes FROM checkpoint_stores';

/**
 * Keeps the list of checkpoint stores, and locks them. Any number of callers may add objects to a store at
 * once, but removing objects takes an exclusive lock. The code for a store is loaded on first use.
 */
export class CheckpointStores {
  readonly #open = new Map<string, OpenStore>();
  readonly #locks = new Map<string, SharedLock>();
  readonly #opening = new Map<string, Promise<OpenStore>>();
  readonly #awaitingRepair = new Set<string>();

  constructor(
    private readonly database: Database,
    readonly limits: CheckpointLimits,
    private readonly log: Log,
  ) {}

  all(): StoreRecord[] {
    return this.database.all(select);
  }

  find(id: string): StoreRecord | undefined {
    return this.database.get(`${select} WHERE id = ?`, id);
  }

  /** Returns the id of an owner's store on a host, adding a record if needed. Nothing is created on disk. */
  idFor(owner: string, host: Host): string {
    const sql = `${select} WHERE owner = ? AND hostId = ?`;
    const known = this.database.get<StoreRecord>(sql, owner, host.id);
    if (known) return known.id;
    const id = randomUUID();
    const insert = 'INSERT INTO checkpoint_stores (id, owner, hostId, usedAt) VALUES (?, ?, ?, ?)';
    this.database.run(insert, id, owner, host.id, Date.now());
    return id;
  }

  /** Returns undefined if the store has not been used since Holdfast started. */
  ifOpen(id: string): OpenStore | undefined {
    return this.#open.get(id);
  }

  /**
   * Runs `work` with a shared lock, so that no object is removed meanwhile. If `work` fails in a way that
   * suggests damage, the store is checked and repaired as soon as the lock is free.
   */
  async use<Value>(id: string, host: Host, work: Work<Value>): Promise<Value> {
    const lock = this.#lockOf(id);
    try {
      return await lock.share(() => this.#run(id, host, work));
    } finally {
      if (lock.isFree) this.#open.get(id)?.forgetLeastUsedFolders();
    }
  }

  /** Runs `work` with an exclusive lock. Calling this from inside `use` would deadlock. */
  useAlone<Value>(id: string, host: Host, work: Work<Value>): Promise<Value> {
    return this.#lockOf(id).alone(() => this.#run(id, host, work));
  }

  /** Whether stores from schema v5 still have to be copied into this store. */
  awaitsImport(id: string): boolean {
    return !!this.database.get('SELECT 1 FROM store_imports WHERE storeId = ?', id);
  }

  noteUsed(id: string): void {
    this.database.run(
      'UPDATE checkpoint_stores SET usedAt = ?, bytes = NULL WHERE id = ?',
      Date.now(),
      id,
    );
  }

  noteSize(id: string, bytes: number): void {
    this.database.run('UPDATE checkpoint_stores SET bytes = ? WHERE id = ?', bytes, id);
  }

  /** Deletes a store. The caller must be inside `useAlone`. */
  async remove({ id, objects }: OpenStore): Promise<void> {
    this.#open.delete(id);
    await objects.host.disk.removeTree(objects.path);
    this.database.run('DELETE FROM checkpoint_stores WHERE id = ?', id);
  }

  async #run<Value>(id: string, host: Host, work: Work<Value>): Promise<Value> {
    if (this.find(id)?.hostId !== host.id) {
      throw new Refused('not_found', 'Those checkpoints are gone.');
    }
    const store = await this.#ready(id, host);
    try {
      return await work(store);
    } catch (error) {
      if (suggestsDamage(error)) this.#repairSoon(store);
      throw error;
    }
  }

  #ready(id: string, host: Host): Promise<OpenStore> {
    const open = async (): Promise<OpenStore> => {
      const { OpenStore, storeAt } = await import('./open-store');
      const store = this.#open.get(id) ?? new OpenStore(id, await storeAt(id, host), this.limits);
      this.#open.set(id, store);
      if (this.awaitsImport(id)) {
        const { importOlderStores } = await import('./import-v5-stores');
        await importOlderStores(this.database, store, this.log);
      }
      return store;
    };
    const opening = this.#opening.get(id) ?? open().finally(() => this.#opening.delete(id));
    this.#opening.set(id, opening);
    return opening;
  }

  #repairSoon(store: OpenStore): void {
    if (this.#awaitingRepair.has(store.id)) return;
    this.#awaitingRepair.add(store.id);
    this.#lockOf(store.id)
      .alone(async () => {
        const { repair } = await import('./repair');
        if (await repair(store.objects)) store.forgetFolders(() => true);
      })
      .catch((error: unknown) => this.log('Could not repair a store of checkpoints', error))
      .finally(() => this.#awaitingRepair.delete(store.id));
  }

  #lockOf(id: string): SharedLock {
    const lock = this.#locks.get(id) ?? new SharedLock();
    this.#locks.set(id, lock);
    return lock;
  }
}
