import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { databaseFile } from './open';

const backupsKept = 4;
const backupEveryMs = 6 * 60 * 60_000;

/** Runs in a worker thread, because it reads every page. For the same reason it fails on a damaged file. */
const copyProgram = `
  const { library, file, copy } = require('node:worker_threads').workerData;
  const connection = new (require(library))(file, { readonly: true });
  try {
    connection.prepare('VACUUM INTO ?').run(copy);
  } catch ({ message, code }) {
    throw Object.assign(new Error(message), { code });
  } finally {
    connection.close();
  }`;

export interface Backup {
  readonly file: string;
  readonly madeAt: number;
}

/** Returns the backups, newest first. */
export function listBackups(dataFolder: string): Backup[] {
  const folder = path.join(dataFolder, 'backups');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names
    .map((name) => ({
      file: path.join(folder, name),
      madeAt: Number(/^holdfast-(\d+)\.sqlite$/.exec(name)?.[1]),
    }))
    .filter(({ madeAt }) => madeAt > 0)
    .sort((a, b) => b.madeAt - a.madeAt);
}

/** Makes a backup unless a recent one exists. Old backups are deleted only after the new one is complete. */
export async function backUpIfDue(dataFolder: string, now = Date.now()): Promise<void> {
  const backups = listBackups(dataFolder);
  if (backups.some(({ madeAt }) => Math.abs(now - madeAt) < backupEveryMs)) return;

  const folder = path.join(dataFolder, 'backups');
  const copy = path.join(folder, 'unfinished');
  const discard = () =>
    Promise.all(['', '-journal'].map((end) => fs.promises.rm(copy + end, { force: true })));
  await fs.promises.mkdir(folder, { recursive: true, mode: 0o700 });
  await discard();
  try {
    const library = createRequire(import.meta.url).resolve('better-sqlite3');
    const workerData = { library, file: databaseFile(dataFolder), copy };
    await once(new Worker(copyProgram, { eval: true, workerData, execArgv: [] }), 'exit');
    await fs.promises.appendFile(copy, '', { flush: true });
    await fs.promises.rename(copy, path.join(folder, `holdfast-${now}.sqlite`));
  } finally {
    await discard();
  }
  for (const { file } of backups.slice(backupsKept - 1)) await fs.promises.rm(file);
}
