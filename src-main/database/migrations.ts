import assert from 'node:assert';
import type Sqlite from 'better-sqlite3';
import { schemaV4 } from './schema-v4';
import { schemaV5 } from './schema-v5';
import { migrateToV6 } from './schema-v6';

export interface Migration {
  readonly version: number;
  readonly apply: (connection: Sqlite.Database) => void;
}

/** Version 4 was the first released schema. */
export const migrations: readonly Migration[] = [
  { version: 4, apply: (connection) => void connection.exec(schemaV4) },
  { version: 5, apply: (connection) => void connection.exec(schemaV5) },
  { version: 6, apply: migrateToV6 },
];

export function versionOf(connection: Sqlite.Database): number {
  return connection.pragma('user_version', { simple: true }) as number;
}

export function migrate(connection: Sqlite.Database, steps: readonly Migration[]): void {
  assert(!connection.inTransaction, 'SQLite ignores the foreign_keys pragma inside a transaction.');
  // With foreign keys on, rebuilding a table would delete every row that refers to it.
  connection.pragma('foreign_keys = OFF');
  for (const step of steps.filter(({ version }) => version > versionOf(connection))) {
    connection.transaction(() => {
      step.apply(connection);
      const orphan = connection.prepare<[], { table: string }>('PRAGMA foreign_key_check').get();
      if (orphan) throw new Error(`A row of “${orphan.table}” would refer to nothing.`);
      connection.pragma(`user_version = ${step.version}`);
    })();
  }
}
