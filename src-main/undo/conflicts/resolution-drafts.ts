import type { Resolution, Resolutions } from '#contract/conflicts';
import type { Database } from '../../database/database';

const keptMs = 30 * 24 * 60 * 60_000;

/** Owns the `resolution_drafts` table, which keeps what the user chose or typed in the conflict view. */
export class ResolutionDrafts {
  constructor(private readonly database: Database) {}

  read(keys: readonly string[]): Resolutions {
    const rows = this.database.all<{ key: string; resolution: string }>(
      'SELECT key, resolution FROM resolution_drafts WHERE key IN (SELECT value FROM json_each(?))',
      JSON.stringify(keys),
    );
    return Object.fromEntries(
      rows.map((row) => [row.key, JSON.parse(row.resolution) as Resolution]),
    );
  }

  keep(key: string, resolution: Resolution): void {
    const now = Date.now();
    this.database.transaction('written', () => {
      this.database.run('DELETE FROM resolution_drafts WHERE changedAt < ?', now - keptMs);
      const sql =
        'INSERT OR REPLACE INTO resolution_drafts (key, resolution, changedAt) VALUES (?, ?, ?)';
      this.database.run(sql, key, JSON.stringify(resolution), now);
    });
  }

  /** Call this once the choices are written, so that they are not the default for the same conflict later. */
  forget(resolutions: Resolutions): void {
    const keys = JSON.stringify(Object.keys(resolutions));
    if (keys === '[]') return;
    this.database.transaction('written', () =>
      this.database.run(
        'DELETE FROM resolution_drafts WHERE key IN (SELECT value FROM json_each(?))',
        keys,
      ),
    );
  }
}
