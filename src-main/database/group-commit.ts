import type { Database, Durability } from './database';

interface Waiting {
  readonly durability: Durability;
  /** Does the work, and returns a callback that gives the caller its result after the commit. */
  readonly perform: () => () => void;
  readonly reject: (error: unknown) => void;
}

/** Batches writes that are requested together into one commit, because a commit costs more than a write. */
export class GroupCommit {
  readonly #waiting: Waiting[] = [];

  constructor(private readonly database: Database) {}

  /** An asynchronous `Database.transaction`. If `work` throws, the rest of the batch still commits. */
  transaction<Value>(durability: Durability, work: () => Value): Promise<Value> {
    const { database } = this;
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    const perform = (): (() => void) => {
      try {
        const value = database.transaction(durability, work);
        return () => resolve(value);
      } catch (error) {
        // On a full disk SQLite rolls back the outer transaction too, so the whole batch fails.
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
