import type { Payload } from '#contract/requests';
import type { SavedReview, Scope } from '#contract/review';
import type { Version } from '../checkpoints/checkpoint';
import type { Database } from '../database/database';

export interface KeptMessage {
  readonly commitMessage: string | null;
  /** HEAD when `git commit` was given the message: '' in a new repository, null if it was never run. */
  readonly committedOn: string | null;
}

/**
 * Stores the Changes panel's state for each draft: the scope, the viewed files, the resolved comments
 * and the commit message.
 */
export class ReviewStore {
  constructor(private readonly database: Database) {}

  read(draftId: string): SavedReview {
    const sql = 'SELECT scope, viewed FROM reviews WHERE draftId = ?';
    const row = this.database.get<{ scope: string; viewed: string }>(sql, draftId);
    return {
      scope: JSON.parse(row?.scope ?? 'null') as Scope | null,
      viewed: JSON.parse(row?.viewed ?? '[]') as string[],
    };
  }

  keep({ draftId, scope, viewed }: Payload<'saveReview'>): void {
    this.database.run(
      `INSERT INTO reviews (draftId, scope, viewed) SELECT id, ?, ? FROM drafts WHERE id = ?
       ON CONFLICT DO UPDATE SET scope = excluded.scope, viewed = excluded.viewed`,
      JSON.stringify(scope),
      JSON.stringify(viewed),
      draftId,
    );
  }

  /**
   * Switches from a turn's scope to the session's. A turn's scope would keep showing a line as that
   * turn wrote it, even after a later turn has fixed the line.
   */
  showPresent(draftId: string): void {
    const sql = `UPDATE reviews SET scope = '{"kind":"session"}' WHERE draftId = ? AND scope ->> 'kind' = 'turn'`;
    this.database.run(sql, draftId);
  }

  resolvedComments(draftId: string): string[] {
    const row = this.database.get<{ resolved: string }>(
      'SELECT resolved FROM reviews WHERE draftId = ?',
      draftId,
    );
    return JSON.parse(row?.resolved ?? '[]') as string[];
  }

  setResolvedComments(draftId: string, ids: readonly string[]): void {
    this.database.run(
      `INSERT INTO reviews (draftId, resolved) SELECT id, ? FROM drafts WHERE id = ?
       ON CONFLICT DO UPDATE SET resolved = excluded.resolved`,
      JSON.stringify([...new Set(ids)]),
      draftId,
    );
  }

  /** The version of each file that was last marked as viewed. Null stands for a deleted file. */
  marksOf(draftId: string, storeId: string): Map<string, Version | null> {
    const sql = 'SELECT path, version FROM viewed_files WHERE draftId = ? AND storeId = ?';
    const rows = this.database.all<{ path: string; version: string }>(sql, draftId, storeId);
    return new Map(rows.map(({ path, version }) => [path, JSON.parse(version) as Version | null]));
  }

  setMark(
    draftId: string,
    path: string,
    mark: { storeId: string; version: Version | null } | null,
  ): void {
    this.database.transaction('written', () => {
      this.database.run('DELETE FROM viewed_files WHERE draftId = ? AND path = ?', draftId, path);
      if (!mark) return;
      const sql = 'INSERT INTO viewed_files (draftId, path, storeId, version) VALUES (?, ?, ?, ?)';
      this.database.run(sql, draftId, path, mark.storeId, JSON.stringify(mark.version));
    });
  }

  /** The ids of the viewed versions, which pruning must not delete from the store. */
  markedContentsIn(storeId: string): string[] {
    const sql = `SELECT version ->> 'id' AS id FROM viewed_files WHERE storeId = ? AND version <> 'null'`;
    return this.database.all<{ id: string }>(sql, storeId).map(({ id }) => id);
  }

  message(draftId: string): KeptMessage {
    const sql = 'SELECT commitMessage, committedOn FROM reviews WHERE draftId = ?';
    return this.database.get(sql, draftId) ?? { commitMessage: null, committedOn: null };
  }

  keepMessage(draftId: string, { commitMessage, committedOn }: KeptMessage): void {
    this.database.run(
      `INSERT INTO reviews (draftId, commitMessage, committedOn) SELECT id, ?, ? FROM drafts WHERE id = ?
       ON CONFLICT DO UPDATE
       SET commitMessage = excluded.commitMessage, committedOn = excluded.committedOn`,
      commitMessage,
      committedOn,
      draftId,
    );
  }
}
