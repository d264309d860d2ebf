import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { listBackups, type Backup } from './backups';
import { createDatabase, DamagedDatabaseError, databaseFile, isDamage } from './open';

const suspicionFile = (dataFolder: string): string => `${databaseFile(dataFolder)}.suspect`;
const restoredFile = (dataFolder: string): string => `${databaseFile(dataFolder)}.restored`;

/** Checking every page would slow each launch, so only one that follows a sign of damage does. */
export function noteDamage(dataFolder: string, error: unknown): void {
  if (isDamage(error)) fs.writeFile(suspicionFile(dataFolder), '', () => undefined);
}

export function checkIfSuspect(dataFolder: string): void {
  const file = databaseFile(dataFolder);
  if (!fs.existsSync(file) && listBackups(dataFolder).length > 0) {
    throw new DamagedDatabaseError(file);
  }
  if (!fs.existsSync(suspicionFile(dataFolder))) return;
  if (fs.existsSync(file) && !isSound(file)) throw new DamagedDatabaseError(file);
  fs.rmSync(suspicionFile(dataFolder));
}

export function newestSoundBackup(dataFolder: string): Backup | undefined {
  return listBackups(dataFolder).find(({ file }) => isSound(file));
}

/**
 * Keeps the damaged file aside, and puts a backup or an empty database in its place. The name is
 * never left free, so a launch after a crash here cannot take the folder for a new one.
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

  // Backups of an empty database must not push out those of the real one.
  const [passedOver] = backup ? [] : listBackups(dataFolder);
  if (passedOver) fs.renameSync(path.dirname(passedOver.file), `${aside}-backups`);
  return aside;
}

/** Runs `work` at the first launch on a restored backup, and again if that launch is cut short. */
export function afterRestore(dataFolder: string, work: () => void): void {
  if (!fs.existsSync(restoredFile(dataFolder))) return;
  work();
  fs.rmSync(restoredFile(dataFolder));
}

/** While it is there it may yet be rescued, and will want the attachments that it refers to. */
export function hasDamagedAside(dataFolder: string): boolean {
  return fs.readdirSync(dataFolder).some((name) => name.includes('.sqlite.damaged-'));
}

function isSound(file: string): boolean {
  const connection = new Sqlite(file, { readonly: true });
  try {
    return (
      connection.pragma('user_version', { simple: true }) !== 0 &&
      connection.pragma('quick_check(1)', { simple: true }) === 'ok'
    );
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    connection.close();
  }
}
