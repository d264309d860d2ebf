import type { TerminalTab } from '#contract/terminal';
import type { Log } from '../base/log';
import type { Database } from '../database/database';

export type StoredTab = Pick<TerminalTab, 'id' | 'folderId' | 'kind' | 'name'>;

/** Owns the `terminals` table. A failed write is only logged, so that a terminal works on a full disk. */
export class TerminalStore {
  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  all(): StoredTab[] {
    return this.database.all('SELECT id, folderId, kind, name FROM terminals ORDER BY rowid');
  }

  textOf(id: string): string {
    const sql = 'SELECT text FROM terminals WHERE id = ?';
    return this.database.get<{ text: string }>(sql, id)?.text ?? '';
  }

  save({ id, folderId, kind, name }: StoredTab, text: string): void {
    const sql = `INSERT INTO terminals (id, folderId, kind, name, text) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET kind = excluded.kind, name = excluded.name, text = excluded.text`;
    this.#write(sql, id, folderId, kind, name, text);
  }

  remove(id: string): void {
    this.#write('DELETE FROM terminals WHERE id = ?', id);
  }

  #write(sql: string, ...values: string[]): void {
    try {
      this.database.transaction('written', () => this.database.run(sql, ...values));
    } catch (error) {
      this.log('Could not store a terminal', error);
    }
  }
}
