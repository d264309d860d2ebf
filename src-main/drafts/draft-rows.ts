import { randomUUID } from 'node:crypto';
import {
  isBlank,
  previewOf,
  type Draft,
  type DraftBase,
  type DraftContent,
  type DraftRole,
  type DraftSummary,
} from '#contract/draft';
import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import type { Database } from '../database/database';

export interface DraftRow extends DraftSummary, DraftBase {
  /** The digest of the last message that was sent from this draft. */
  readonly sent: string | null;
}

const columns = 'id, workspaceId, sessionId, role, revision, generation, preview, sent';

export class DraftRows {
  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
  ) {}

  find(id: string): DraftRow | undefined {
    return this.database.get(`SELECT ${columns} FROM drafts WHERE id = ?`, id);
  }

  get(id: string): DraftRow {
    const row = this.find(id);
    if (!row) throw new Refused('not_found', 'That draft no longer exists.');
    return row;
  }

  activeIn(workspaceId: string, sessionId: string | null): DraftRow | undefined {
    const select = `SELECT ${columns} FROM drafts WHERE role = 'active'`;
    return sessionId
      ? this.database.get(`${select} AND sessionId = ?`, sessionId)
      : this.database.get(`${select} AND sessionId IS NULL AND workspaceId = ?`, workspaceId);
  }

  summaries(): DraftSummary[] {
    return this.database.all(
      `SELECT id, workspaceId, sessionId, role, preview FROM drafts
       WHERE preview IS NOT NULL AND role IN ('active', 'kept')`,
    );
  }

  contentOf(id: string): DraftContent {
    const row = this.database.get<{ content: string }>(
      'SELECT content FROM drafts WHERE id = ?',
      id,
    );
    return JSON.parse(row?.content ?? 'null') as DraftContent;
  }

  view(id: string): Draft {
    const { workspaceId, sessionId, role, revision, generation } = this.get(id);
    const copies = this.database.all<{ id: string; revision: number; content: string }>(
      'SELECT id, revision, content FROM conflict_copies WHERE draftId = ? ORDER BY rowid',
      id,
    );
    return {
      id,
      workspaceId,
      sessionId,
      role,
      revision,
      generation,
      content: this.contentOf(id),
      conflicts: copies.map((c) => ({ ...c, content: JSON.parse(c.content) as DraftContent })),
      stamp: this.database.stamp(),
    };
  }

  insert(owner: Pick<Draft, 'workspaceId' | 'sessionId'>, role: DraftRole, content: DraftContent) {
    const id = randomUUID();
    this.database.run(
      `INSERT INTO drafts (id, workspaceId, sessionId, role, revision, generation, preview, content)
       VALUES (?, ?, ?, ?, 0, 0, ?, ?)`,
      id,
      owner.workspaceId,
      owner.sessionId,
      role,
      preview(content),
      JSON.stringify(content),
    );
    return this.get(id);
  }

  /** `writer` is the id of the window that made the change, which is not sent the draft again. */
  update(before: DraftRow, change: Partial<DraftRow>, content?: DraftContent, writer?: number) {
    const after = { ...before, ...change };
    if (content) {
      after.preview = preview(content);
      const sql = 'UPDATE drafts SET content = ? WHERE id = ?';
      this.database.run(sql, JSON.stringify(content), before.id);
    }
    this.database.run(
      `UPDATE drafts SET workspaceId = @workspaceId, sessionId = @sessionId, role = @role, revision = @revision,
         generation = @generation, preview = @preview, sent = @sent WHERE id = @id`,
      after,
    );

    this.#announce(before.id, writer);
    const { id, workspaceId, sessionId, role } = after;
    if (
      after.preview !== before.preview ||
      role !== before.role ||
      workspaceId !== before.workspaceId
    ) {
      const summary = { id, workspaceId, sessionId, role, preview: after.preview };
      this.database.afterCommit(() => this.publish({ type: 'draft-summary', summary }));
    }
    return after;
  }

  setCaret(id: string, revision: number, caret: number): void {
    this.database.run(
      `UPDATE drafts SET content = json_set(content, '$.caret', CAST(? AS INTEGER))
       WHERE id = ? AND revision = ?`,
      caret,
      id,
      revision,
    );
  }

  putCopy(draftId: string, copyId: string, content: DraftContent): void {
    this.database.run(
      `INSERT INTO conflict_copies (id, draftId, revision, content) VALUES (?, ?, 0, ?)
       ON CONFLICT DO UPDATE SET revision = revision + 1, content = excluded.content`,
      copyId,
      draftId,
      JSON.stringify(content),
    );
    this.#announce(draftId);
  }

  deleteCopy(draftId: string, copyId: string): void {
    const sql = 'DELETE FROM conflict_copies WHERE id = ? AND draftId = ?';
    if (this.database.run(sql, copyId, draftId)) this.#announce(draftId);
  }

  attachmentIds(): string[] {
    const rows = this.database.all<{ id: string }>(
      `SELECT value ->> 'id' AS id
       FROM (SELECT content FROM drafts WHERE preview IS NOT NULL
             UNION ALL SELECT content FROM conflict_copies), json_each(content, '$.attachments')`,
    );
    return rows.map(({ id }) => id);
  }

  allIn(workspaceId: string): DraftRow[] {
    return this.database.all(`SELECT ${columns} FROM drafts WHERE workspaceId = ?`, workspaceId);
  }

  removeAllIn(workspaceId: string): void {
    this.database.run('DELETE FROM drafts WHERE workspaceId = ?', workspaceId);
  }

  restoreTarget(): string | undefined {
    const sql = 'SELECT draftId FROM restore_target WHERE id = 1';
    return this.database.get<{ draftId: string }>(sql)?.draftId;
  }

  setRestoreTarget(draftId: string): void {
    const sql = 'INSERT OR REPLACE INTO restore_target (id, draftId) VALUES (1, ?)';
    this.database.run(sql, this.get(draftId).id);
  }

  #announce(id: string, writer?: number): void {
    this.database.afterCommit(() => this.publish({ type: 'draft', draft: this.view(id) }, writer));
  }
}

function preview(content: DraftContent): string | null {
  return isBlank(content) ? null : previewOf(content);
}
