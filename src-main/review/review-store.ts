import type { Payload } from '#contract/requests';
import type { SavedReview, Scope } from '#contract/review';
import type { Database } from '../database/database';

export interface KeptMessage {
  readonly commitMessage: string | null;
  /** HEAD when `git commit` was given the message: '' in a new repository, null if it was never run. */
  readonly committedOn: string | null;
}

/** Stores the Changes panel's state for each draft: the scope, the viewed files and the commit message. */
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
