// Opens the database at start-up, creating or upgrading it if needed. Only the process that owns the data
// folder may call this. The version is checked before anything is written, so a file from a newer Holdfast is
// never changed and a damaged file is never mistaken for an empty one. Both cases throw a named error.

import assert from 'node:assert';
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
  const versions = steps.map(({ version }) => version);
  assert.deepEqual(
    versions,
    versions.toSorted((a, b) => a - b),
    'Migrations must be in order.',
  );
  const file = databaseFile(dataFolder);
  fs.mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  if (!fs.existsSync(file)) createDatabase(file, steps);

  let connection: Sqlite.Database | undefined;
  let isOlder = false;
  try {
    isOlder = checkVersion(file, steps) === 'older';
    if (fs.statSync(dataFolder).mode & 0o077) fs.chmodSync(dataFolder, 0o700);

    // Keep the busy timeout short: waiting would freeze every window, and all callers retry.
    connection = new Sqlite(file, { fileMustExist: true, timeout: 100 });
    connection.pragma('journal_mode = WAL');
    // On macOS, a plain sync leaves the data in the drive's cache.
    connection.pragma('fullfsync = ON');
    if (isOlder) upgrade(connection, steps);
    connection.pragma('synchronous = NORMAL');
    connection.pragma('foreign_keys = ON');
    // Without this, savepoints would keep their rollback journal in a temporary file.
    connection.pragma('temp_store = MEMORY');
    return new Database(connection, log);
  } catch (error) {
    connection?.close();
    if (isDamage(error)) throw new DamagedDatabaseError(file, error);
    throw isOlder ? new UpgradeError(file, error) : error;
  }
}

export function needsLongUpgrade(dataFolder: string): boolean {
  const file = databaseFile(dataFolder);
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return size > quickUpgradeBytes && checkVersion(file, migrations) === 'older';
}

export function isDamage(error: unknown): boolean {
  return error instanceof DamagedDatabaseError || /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error));
}

/** Builds the database under a temporary name, so that `file` without a schema always means damage. */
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

  // After a crash, the current version may be only in the WAL. A read-only connection leaves the WAL intact.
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

/** Reads the bytes directly, because SQLite creates files beside a database just by opening it. */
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
