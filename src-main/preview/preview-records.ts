import type { Database } from '../database/database';

/** Owns the `previews` table, which has a row for each folder that may have cookies or storage. */
export class PreviewRecords {
  constructor(private readonly database: Database) {}

  folderIds(): string[] {
    const rows = this.database.all<{ folderId: string }>('SELECT folderId FROM previews');
    return rows.map(({ folderId }) => folderId);
  }

  addressOf(folderId: string): string | null {
    const sql = 'SELECT address FROM previews WHERE folderId = ?';
    return this.database.get<{ address: string }>(sql, folderId)?.address ?? null;
  }

  setAddress(folderId: string, address: string): void {
    const sql = 'INSERT OR REPLACE INTO previews (folderId, address) VALUES (?, ?)';
    this.database.transaction('written', () => this.database.run(sql, folderId, address));
  }

  remove(folderId: string): void {
    const sql = 'DELETE FROM previews WHERE folderId = ?';
    this.database.transaction('written', () => this.database.run(sql, folderId));
  }
}
