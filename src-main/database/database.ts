import { open } from 'node:fs/promises';
import type Sqlite from 'better-sqlite3';
import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';

/** `synced` is on the disk when the commit returns; `written` survives a crash of the app. */
export type Durability = 'written' | 'synced';

const syncDelayMs = 500;

/** An open database: cached statements, nested transactions, and work that waits for a commit. */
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

  /** Nothing can be written until the loop over it has ended. */
  iterate<Row>(sql: string, ...parameters: unknown[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    this.#syncSoon();
    return this.#prepare(sql).run(...parameters).changes;
  }

  /** Inside another transaction it is a savepoint, and the outermost durability holds. */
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

  /** Numbers a view in the order of reading. */
  stamp(): number {
    return ++this.#stamp;
  }

  close(): void {
    this.connection.close();
  }

  /** A committed write must not look failed to its caller because an effect threw. */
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

  /** Off the main thread. SQLite holds no lock on this file, so closing it releases none. */
  async #syncLog(): Promise<void> {
    const file = await open(`${this.connection.name}-wal`, 'r+');
    try {
      await file.datasync();
    } finally {
      await file.close();
    }
  }
}
