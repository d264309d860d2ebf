import type { Database, Durability } from './database';

interface Waiting {
  readonly durability: Durability;
  /** Does the work, and returns what to tell its caller once that is committed. */
  readonly perform: () => () => void;
  readonly reject: (error: unknown) => void;
}

/** A commit costs more than a small write does, so writes that are asked for together share one. */
export class GroupCommit {
  readonly #waiting: Waiting[] = [];

  constructor(private readonly database: Database) {}

  /** Like `Database.transaction`, but it lets other events in first. Work that throws fails alone. */
  transaction<Value>(durability: Durability, work: () => Value): Promise<Value> {
    const { database } = this;
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    const perform = (): (() => void) => {
      try {
        const value = database.transaction(durability, work);
        return () => resolve(value);
      } catch (error) {
        // On a full disk, SQLite gives up the whole transaction.
        if (!database.connection.inTransaction) throw error;
        return () => reject(error);
      }
    };
    if (this.#waiting.push({ durability, perform, reject }) === 1) {
      setImmediate(() => this.#commit());
    }
    return promise;
  }

  #commit(): void {
    const group = this.#waiting.splice(0);
    const durability = group.some((one) => one.durability === 'synced') ? 'synced' : 'written';
    try {
      const answers = this.database.transaction(durability, () =>
        group.map((one) => one.perform()),
      );
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of group) reject(error);
    }
  }
}
