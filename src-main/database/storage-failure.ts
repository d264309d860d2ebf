import { messageOf } from '#contract/reply';
import { errorCode } from '../base/error-code';

/** Explains an error that means the data folder cannot be used. Returns null for any other error. */
export function storageFailure(error: unknown): string | null {
  const code = errorCode(error);
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) return 'The disk is full.';
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|EROFS)/.test(code)) return 'The data folder is read-only.';
  if (/^SQLITE_(BUSY|LOCKED)/.test(code)) return 'Another program is holding the database.';
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return 'The database is damaged. Start Holdfast again to restore a backup.';
  }
  if (code.startsWith('SQLITE_IOERR')) return 'The disk is full or failing.';
  return null;
}

export function describeError(error: unknown): string {
  return storageFailure(error) ?? messageOf(error);
}
