import type { FileEdit, Splice } from '#contract/files';
import type { Payload } from '#contract/requests';
import type { Database } from '../../database/database';

const recentCount = 30;

/**
 * Owns the tables `file_edits` and `recent_files`. A file can have several unsaved edits: if
 * another window has changed a window's stored edit, the first window stores a new edit. Only the
 * user removes an edit.
 */
export class FileRecords {
  constructor(private readonly database: Database) {}

  /** The edit that was changed last comes first. */
  editsOf(folderId: string, path: string): FileEdit[] {
    const sql = `SELECT id, revision, base, splices FROM file_edits JOIN file_edit_bases USING (id)
      WHERE folderId = ? AND path = ? ORDER BY changedAt DESC`;
    return this.database
      .all<Omit<FileEdit, 'splices'> & { splices: string }>(sql, folderId, path)
      .map((row) => ({ ...row, splices: JSON.parse(row.splices) as Splice[] }));
  }

  unsavedIn(folderId: string): string[] {
    const sql = 'SELECT DISTINCT path FROM file_edits WHERE folderId = ? ORDER BY path';
    return this.database.all<{ path: string }>(sql, folderId).map(({ path }) => path);
  }

  keepEdit(folderId: string, edit: Payload<'keepFileEdit'>): boolean {
    const { database } = this;
    const { editId: id, path, revision, base } = edit;
    const values = { id, revision, splices: JSON.stringify(edit.splices), now: Date.now() };
    return database.transaction('written', () => {
      if (base === undefined) {
        const sql = `UPDATE file_edits SET revision = @revision, splices = @splices, changedAt = @now
          WHERE id = @id AND revision = @revision - 1`;
        return database.run(sql, values) > 0;
      }
      const sql = `INSERT OR IGNORE INTO file_edits (id, folderId, path, revision, splices, changedAt)
        VALUES (@id, @folderId, @path, @revision, @splices, @now)`;
      if (database.run(sql, { ...values, folderId, path }) === 0) return false;
      database.run('INSERT INTO file_edit_bases (id, base) VALUES (?, ?)', id, base);
      return true;
    });
  }

  dropEdit(id: string, revision: number): void {
    this.database.transaction('written', () =>
      this.database.run('DELETE FROM file_edits WHERE id = ? AND revision = ?', id, revision),
    );
  }

  /** The file that was opened last comes first. */
  recentIn(folderId: string): string[] {
    const sql = 'SELECT path FROM recent_files WHERE folderId = ? ORDER BY rowid DESC';
    return this.database.all<{ path: string }>(sql, folderId).map(({ path }) => path);
  }

  noteOpened(folderId: string, path: string): void {
    const { database } = this;
    database.transaction('written', () => {
      database.run(
        'INSERT OR REPLACE INTO recent_files (folderId, path) VALUES (?, ?)',
        folderId,
        path,
      );
      for (const old of this.recentIn(folderId).slice(recentCount)) {
        database.run('DELETE FROM recent_files WHERE folderId = ? AND path = ?', folderId, old);
      }
    });
  }
}
