import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { errorCode } from '../base/error-code';
import type { Log } from '../base/log';
import { Database } from './database';
import { migrate, migrations, versionOf, type Migration } from './migrations';
import { describeError, storageFailure } from './storage-failure';
import { upgrade } from './upgrade';

const quickUpgradeBytes = 16 * 1024 * 1024;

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

class UpgradeError extends Error {
  constructor(file: string, cause: unknown) {
    const megabytes = Math.ceil(fs.statSync(file).size / 2 ** 20);
    const advice = storageFailure(cause)
      ? ` It needs about ${megabytes} MB free for a backup.`
      : '';
    super(
      `The upgrade to this version failed, and nothing is lost. ${describeError(cause)}${advice}`,
      {
        cause,
      },
    );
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
  let isOlder = false;
  try {
    isOlder = checkVersion(file, steps) === 'older';
    if (fs.statSync(dataFolder).mode & 0o077) fs.chmodSync(dataFolder, 0o700);

    // A writer that waits would freeze every window, and the callers all retry.
    connection = new Sqlite(file, { fileMustExist: true, timeout: 100 });
    connection.pragma('journal_mode = WAL');
    // On macOS, a plain sync leaves the data in the drive's cache.
    connection.pragma('fullfsync = ON');
    if (isOlder) upgrade(connection, steps);
    connection.pragma('synchronous = NORMAL');
    connection.pragma('foreign_keys = ON');
    // A nested transaction would otherwise keep its undo log in a file.
    connection.pragma('temp_store = MEMORY');
    return new Database(connection, log);
  } catch (error) {
    connection?.close();
    if (isDamage(error)) throw new DamagedDatabaseError(file, error);
    throw isOlder ? new UpgradeError(file, error) : error;
  }
}

/** Whether opening the database will take long enough that the user should be told why. */
export function awaitsLongUpgrade(dataFolder: string): boolean {
  const file = databaseFile(dataFolder);
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return size > quickUpgradeBytes && checkVersion(file, migrations) === 'older';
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
    migrate(connection, steps);
  } finally {
    connection.close();
  }
  fs.renameSync(unfinished, file);
}

function checkVersion(file: string, steps: readonly Migration[]): 'older' | 'current' {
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
  return version < newest ? 'older' : 'current';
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
