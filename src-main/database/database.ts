// Wraps the SQLite connection that every store in the main process uses. A transaction commits completely
// or not at all, and its `afterCommit` effects run only if it commits, so no window hears of data that was
// rolled back. A `written` commit is synced to disk shortly afterwards. A failed write throws to its caller.

import assert from 'node:assert';
import { open } from 'node:fs/promises';
import type Sqlite from 'better-sqlite3';
import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';

/** A `written` commit survives a crash of the app. A `synced` commit also survives a power failure. */
export type Durability = 'written' | 'synced';

const syncDelayMs = 500;

export class Database {
  readonly #statements = new Map<string, Sqlite.Statement>();
  #afterCommit: (() => void)[] = [];
  #stamp = 0;
  readonly #inTransaction: Sqlite.Transaction<(work: () => unknown) => unknown>;

  constructor(
    readonly connection: Sqlite.Database,
    private readonly log: Log,
  ) {
    this.#inTransaction = connection.transaction((work: () => unknown) => work());
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  /** The database cannot be written until the iteration has ended. */
  iterate<Row>(sql: string, ...parameters: unknown[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    this.#syncSoon();
    return this.#prepare(sql).run(...parameters).changes;
  }

  /** A nested call becomes a savepoint, and uses the durability of the outermost transaction. */
  transaction<Value>(durability: Durability, work: () => Value): Value {
    const outermost = !this.connection.inTransaction;
    const synced = outermost && durability === 'synced';
    const waitingBefore = this.#afterCommit.length;

    let value: Value;
    try {
      if (synced) this.connection.pragma('synchronous = FULL');
      value = this.#inTransaction.immediate(work) as Value;
    } catch (error) {
      this.#afterCommit.length = waitingBefore;
      throw error;
    } finally {
      if (synced) this.connection.pragma('synchronous = NORMAL');
    }

    if (outermost) for (const effect of this.#afterCommit.splice(0)) this.#perform(effect);
    return value;
  }

  /** Defers an effect until the data is committed, and drops it if the data is rolled back. */
  afterCommit(effect: () => void): void {
    if (this.connection.inTransaction) this.#afterCommit.push(effect);
    else this.#perform(effect);
  }

  /** Returns an increasing number, so that a page can tell which of two views was read later. */
  stamp(): number {
    return ++this.#stamp;
  }

  close(): void {
    assert(!this.connection.inTransaction, 'Closing would roll back the open transaction.');
    this.connection.close();
  }

  /** Errors are only logged, so that the caller does not mistake a committed write for a failed one. */
  #perform(effect: () => void): void {
    try {
      effect();
    } catch (error) {
      this.log('An effect of a commit failed', error);
    }
  }

  #prepare(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  readonly #syncSoon = coalesced(syncDelayMs, () => {
    if (!this.connection.open) return;
    this.#syncLog().catch((error: unknown) => this.log('Could not sync the database', error));
  });

  /** Syncs off the main thread. Closing a file drops its locks, but SQLite holds none on the WAL file. */
  async #syncLog(): Promise<void> {
    const file = await open(`${this.connection.name}-wal`, 'r+');
    try {
      await file.datasync();
    } finally {
      await file.close();
    }
  }
}
