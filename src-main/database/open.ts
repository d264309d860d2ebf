import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Log } from '../base/log';
import { Database } from './database';
import { migrate, migrations, versionOf, type Migration } from './migrations';
import { errorCode } from './storage-failure';

export class NewerDatabaseError extends Error {
  constructor(file: string) {
    super(
      `${file} was written by a newer version of Holdfast. Nothing in it has been changed. ` +
        'Update Holdfast to open it.',
    );
  }
}

export class DamagedDatabaseError extends Error {
  constructor(file: string, cause?: unknown) {
    super(`${file} is damaged and cannot be read.`, { cause });
  }
}

export function databaseFile(dataFolder: string): string {
  return path.join(dataFolder, 'holdfast.sqlite');
}

export function openDatabase(dataFolder: string, log: Log, steps = migrations): Database {
  const file = databaseFile(dataFolder);
  fs.mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  if (!fs.existsSync(file)) createDatabase(file, steps);

  let connection: Sqlite.Database | undefined;
  try {
    checkVersion(file, steps);
    if (fs.statSync(dataFolder).mode & 0o077) fs.chmodSync(dataFolder, 0o700);

    // A writer that waits would freeze every window, and the callers all retry.
    connection = new Sqlite(file, { fileMustExist: true, timeout: 100 });
    connection.pragma('journal_mode = WAL');
    connection.pragma('synchronous = NORMAL');
    connection.pragma('foreign_keys = ON');
    migrate(connection, steps);
    return new Database(connection, log);
  } catch (error) {
    connection?.close();
    throw isDamage(error) ? new DamagedDatabaseError(file, error) : error;
  }
}

export function isDamage(error: unknown): boolean {
  return error instanceof DamagedDatabaseError || /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error));
}

/** Built under another name, so that a file of this name without a schema is always damage. */
export function createDatabase(file: string, steps = migrations): void {
  const unfinished = `${file}.new`;
  for (const suffix of ['', '-journal']) fs.rmSync(unfinished + suffix, { force: true });
  const connection = new Sqlite(unfinished);
  try {
    migrate(connection, steps.slice(0, 1));
  } finally {
    connection.close();
  }
  fs.renameSync(unfinished, file);
}

function checkVersion(file: string, steps: readonly Migration[]): void {
  const versions = steps.map((step) => step.version);
  const newest = Math.max(...versions);
  let version = versionInHeader(file);

  // After a crash the true version may lie in the log. A read-only connection leaves that as it is.
  if (version <= newest && fs.statSync(`${file}-wal`, { throwIfNoEntry: false })?.size) {
    const reader = new Sqlite(file, { readonly: true });
    try {
      version = versionOf(reader);
    } finally {
      reader.close();
    }
  }
  if (version > newest) throw new NewerDatabaseError(file);
  if (!versions.includes(version)) throw new DamagedDatabaseError(file);
}

/** Read as plain bytes, because SQLite creates files beside a database that it merely opens. */
function versionInHeader(file: string): number {
  const header = Buffer.alloc(64);
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, header, 0, header.length, 0);
  } finally {
    fs.closeSync(descriptor);
  }
  if (header.toString('latin1', 0, 16) !== 'SQLite format 3\0') {
    throw new DamagedDatabaseError(file);
  }
  return header.readInt32BE(60);
}
