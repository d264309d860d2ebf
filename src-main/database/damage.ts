import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { listBackups, type Backup } from './backups';
import { versionOf } from './migrations';
import { createDatabase, DamagedDatabaseError, databaseFile, isDamage } from './open';

const suspicionFile = (dataFolder: string): string => `${databaseFile(dataFolder)}.suspect`;
const restoredFile = (dataFolder: string): string => `${databaseFile(dataFolder)}.restored`;

/** Makes the next launch check the database's integrity. Checking at every launch would be too slow. */
export function noteDamage(dataFolder: string, error: unknown): void {
  if (isDamage(error)) fs.writeFile(suspicionFile(dataFolder), '', () => undefined);
}

export function checkIntegrityIfSuspect(dataFolder: string): void {
  const file = databaseFile(dataFolder);
  if (!fs.existsSync(file) && listBackups(dataFolder).length > 0) {
    throw new DamagedDatabaseError(file);
  }
  if (!fs.existsSync(suspicionFile(dataFolder))) return;
  if (fs.existsSync(file) && !isIntact(file)) throw new DamagedDatabaseError(file);
  fs.rmSync(suspicionFile(dataFolder));
}

export function newestIntactBackup(dataFolder: string): Backup | undefined {
  return listBackups(dataFolder).find(({ file }) => isIntact(file));
}

/**
 * Replaces a damaged database with a backup or an empty database, and returns the path of a copy of the
 * damaged file. The swap is atomic, so a crash here cannot make the data folder look new.
 */
export function replaceDamaged(dataFolder: string, backup: Backup | undefined): string {
  const file = databaseFile(dataFolder);
  const [aside, replacement] = [`${file}.damaged-${Date.now()}`, `${file}.replacement`];
  if (backup) fs.copyFileSync(backup.file, replacement);
  else createDatabase(replacement);
  if (fs.existsSync(file)) fs.copyFileSync(file, aside, fs.constants.COPYFILE_FICLONE);
  for (const copy of [replacement, aside]) fs.appendFileSync(copy, '', { flush: true });

  if (fs.existsSync(`${file}-wal`)) fs.renameSync(`${file}-wal`, `${aside}-wal`);
  fs.rmSync(`${file}-shm`, { force: true });
  if (backup) fs.writeFileSync(restoredFile(dataFolder), '', { flush: true });
  fs.renameSync(replacement, file);

  // Move the old backups away, or backups of the empty database would rotate them out.
  const [unusedBackup] = backup ? [] : listBackups(dataFolder);
  if (unusedBackup) fs.renameSync(path.dirname(unusedBackup.file), `${aside}-backups`);
  return aside;
}

/** Runs `work` at the first launch after a backup is restored, and again if that launch is interrupted. */
export function afterRestore(dataFolder: string, work: () => void): void {
  if (!fs.existsSync(restoredFile(dataFolder))) return;
  work();
  fs.rmSync(restoredFile(dataFolder));
}

/** A damaged database that was set aside may still be rescued, so its attachments must not be deleted. */
export function hasDamagedCopy(dataFolder: string): boolean {
  return fs.readdirSync(dataFolder).some((name) => name.includes('.sqlite.damaged-'));
}

function isIntact(file: string): boolean {
  const connection = new Sqlite(file, { readonly: true });
  try {
    return (
      versionOf(connection) !== 0 && connection.pragma('quick_check(1)', { simple: true }) === 'ok'
    );
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    connection.close();
  }
}
