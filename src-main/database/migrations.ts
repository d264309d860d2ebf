import { rmSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { schemaV4 } from './schema';

export interface Migration {
  readonly version: number;
  readonly apply: (connection: Sqlite.Database) => void;
}

/** In order. Version 4 is the first that was released. */
export const migrations: readonly Migration[] = [
  { version: 4, apply: (connection) => void connection.exec(schemaV4) },
];

export function versionOf(connection: Sqlite.Database): number {
  return connection.pragma('user_version', { simple: true }) as number;
}

/** Applies each missing step as one transaction, after a backup of what it is about to change. */
export function migrate(connection: Sqlite.Database, steps: readonly Migration[]): void {
  for (const step of steps) {
    const version = versionOf(connection);
    if (step.version <= version) continue;

    if (version > 0) {
      const backup = `${connection.name}.v${version}.backup`;
      rmSync(backup, { force: true });
      connection.prepare('VACUUM INTO ?').run(backup);
    }
    connection.transaction(() => {
      step.apply(connection);
      connection.pragma(`user_version = ${step.version}`);
    })();
  }
}
