import fs from 'node:fs';
import path from 'node:path';
import type Sqlite from 'better-sqlite3';
import { migrate, versionOf, type Migration } from './migrations';

/** Long enough for the user to downgrade. After that, the backup would only preserve deleted sessions. */
const backupKeptMs = 7 * 24 * 60 * 60_000;

/** Backs up an older database and then migrates it. A migration that fails or is killed is rolled back. */
export function upgrade(connection: Sqlite.Database, steps: readonly Migration[]): void {
  const backup = `${connection.name}.v${versionOf(connection)}.backup`;
  const unfinished = `${backup}.unfinished`;
  const discard = (...files: string[]): void => {
    for (const file of files) fs.rmSync(file, { force: true });
  };

  try {
    // An earlier attempt's backup may be out of date, and the disk may have room for only one.
    discard(backup, unfinished, `${unfinished}-journal`);
    connection.prepare('VACUUM INTO ?').run(unfinished);
    fs.appendFileSync(unfinished, '', { flush: true });
    fs.renameSync(unfinished, backup);
    migrate(connection, steps);
  } finally {
    discard(unfinished, `${unfinished}-journal`);
  }
}

export async function removeOldUpgradeBackups(dataFolder: string, now = Date.now()): Promise<void> {
  const names = await fs.promises.readdir(dataFolder);
  for (const name of names.filter((one) => /^holdfast\.sqlite\.v\d+\.backup$/.test(one))) {
    const file = path.join(dataFolder, name);
    if (now - (await fs.promises.stat(file)).mtimeMs > backupKeptMs) await fs.promises.rm(file);
  }
}
