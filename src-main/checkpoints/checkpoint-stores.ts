import { randomUUID } from 'node:crypto';
import { Refused } from '#contract/reply';
import { KeyedLocks } from '../base/keyed-locks';
import type { Database } from '../database/database';
import type { Host } from '../hosts/host';
import type { ChangeLog } from './change-log';
import type { CheckpointLimits } from './limits';
import type { OpenStore } from './open-store';

export interface StoreRecord {
  readonly id: string;
  /** The project, the chat or the worktree whose folder it is for. */
  readonly owner: string;
  readonly isSetAside: number;
  readonly hostId: string;
  readonly usedAt: number;
  /** What it took on disk when it was last measured. Null if it has been used since. */
  readonly bytes: number | null;
}

export class StoreSetAsideError extends Error {
  constructor() {
    super(
      'This folder’s checkpoints were damaged, and have been set aside. Earlier turns can no longer be undone.',
    );
  }
}

const select = 'SELECT id, owner, isSetAside, hostId, usedAt, bytes FROM checkpoint_stores';

/** The stores that this database knows. Their code is loaded when the first one is used. */
export class CheckpointStores {
  readonly #open = new Map<string, OpenStore>();
  readonly #locks = new KeyedLocks();

  constructor(
    private readonly database: Database,
    private readonly log: ChangeLog,
    readonly limits: CheckpointLimits,
  ) {}

  all(): StoreRecord[] {
    return this.database.all(select);
  }

  find(id: string): StoreRecord | undefined {
    return this.database.get(`${select} WHERE id = ?`, id);
  }

  /** The id of the store that takes an owner's new checkpoints. Nothing of it need be on disk yet. */
  idFor(owner: string, host: Host): string {
    const known = this.database.get<StoreRecord>(
      `${select} WHERE owner = ? AND hostId = ? AND isSetAside = 0`,
      owner,
      host.id,
    );
    if (known) return known.id;
    const id = randomUUID();
    const sql = 'INSERT INTO checkpoint_stores (id, owner, hostId, usedAt) VALUES (?, ?, ?, ?)';
    this.database.run(sql, id, owner, host.id, Date.now());
    return id;
  }

  hasOpened(id: string): boolean {
    return this.#open.has(id);
  }

  /** Gives work the store to itself. If the work fails on damage, the store is set aside. */
  use<Value>(id: string, host: Host, work: (store: OpenStore) => Promise<Value>): Promise<Value> {
    return this.#locks.hold(id, async () => {
      if (this.find(id)?.hostId !== host.id) {
        throw new Refused('not_found', 'Those checkpoints are gone.');
      }
      const { openStore } = await import('./open-store');
      const store = this.#open.get(id) ?? (await openStore(id, host, this.limits));
      this.#open.set(id, store);
      try {
        return await work(store);
      } catch (error) {
        if (this.find(id)?.isSetAside || !(await store.isDamagedBy(error))) throw error;
        this.#setAside(id);
        throw new StoreSetAsideError();
      }
    });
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

  /** Call it while using the store. */
  async remove({ id, objects }: OpenStore): Promise<void> {
    this.#open.delete(id);
    await objects.host.disk.removeTree(objects.path);
    this.database.run('DELETE FROM checkpoint_stores WHERE id = ?', id);
  }

  #setAside(id: string): void {
    this.database.transaction('synced', () => {
      this.log.forget(this.log.inStore(id));
      this.database.run('UPDATE checkpoint_stores SET isSetAside = 1 WHERE id = ?', id);
    });
  }
}
