import assert from 'node:assert';
import type { TurnOutcome } from '#contract/transcript';
import type { Database } from '../database/database';
import type { Catalog } from './catalog';
import type { Continuity } from './continuities';

export interface StoredTurn {
  readonly sessionId: string;
  readonly id: string;
  /** The transcript position of the turn's message. Null if the message was never sent. */
  readonly position: number | null;
  /** Null for a shell command, or if the agent is not known. */
  readonly agentId: string | null;
  /** Either time is null if Holdfast did not observe it, as after a crash or an import. */
  readonly startedAt: number | null;
  readonly endedAt: number | null;
  readonly outcome: TurnOutcome | null;
}

export type TurnKey = Pick<StoredTurn, 'sessionId' | 'id'>;

const select = 'SELECT sessionId, id, position, agentId, startedAt, endedAt, outcome FROM turns';

/** Owns the `turns` table. A session has at most one turn with no outcome. Write inside a transaction. */
export class Turns {
  constructor(
    private readonly database: Database,
    private readonly catalog: Catalog,
  ) {}

  find({ sessionId, id }: TurnKey): StoredTurn | undefined {
    return this.database.get(`${select} WHERE sessionId = ? AND id = ?`, sessionId, id);
  }

  unended(): StoredTurn[] {
    return this.database.all(`${select} INDEXED BY turns_unended WHERE outcome IS NULL`);
  }

  begin({ sessionId, id }: TurnKey): void {
    const sql = 'INSERT INTO turns (sessionId, id, startedAt) VALUES (?, ?, ?)';
    this.database.run(sql, sessionId, id, Date.now());
    this.catalog.markTurnBegun(sessionId);
  }

  /** Records that the turn's message is being sent. `before` is the agent's current continuity record. */
  dispatch(
    { sessionId, id }: TurnKey,
    position: number,
    agentId: string | null,
    before?: Continuity,
  ): void {
    const sql = `UPDATE turns SET position = ?, agentId = ?, continuityBefore = ?
      WHERE sessionId = ? AND id = ?`;
    this.database.run(
      sql,
      position,
      agentId,
      before ? JSON.stringify(before) : null,
      sessionId,
      id,
    );
  }

  /** The id of the agent's last turn, skipping turns that were rewound or whose message was withdrawn. */
  lastOf(sessionId: string, agentId: string): string | undefined {
    return this.database.get<{ id: string }>(
      `SELECT turns.id FROM turns JOIN transcript USING (sessionId, position)
       WHERE sessionId = ? AND agentId = ? AND rewoundBy IS NULL AND body ->> 'type' IN ('user', 'opening')
       ORDER BY position DESC LIMIT 1`,
      sessionId,
      agentId,
    )?.id;
  }

  hasAnyAfter(sessionId: string, position: number): boolean {
    return !!this.database.get(
      'SELECT 1 FROM turns WHERE sessionId = ? AND position > ?',
      sessionId,
      position,
    );
  }

  /**
   * The agent's continuity record as it was before its first turn at or after `position`. Undefined if there
   * is no such turn, and null if that turn stored no record.
   */
  continuityBefore(
    sessionId: string,
    agentId: string,
    position: number,
  ): Continuity | null | undefined {
    const first = this.database.get<{ continuityBefore: string | null }>(
      `SELECT continuityBefore FROM turns WHERE sessionId = ? AND agentId = ? AND position >= ?
       ORDER BY position LIMIT 1`,
      sessionId,
      agentId,
      position,
    );
    return first && (JSON.parse(first.continuityBefore ?? 'null') as Continuity | null);
  }

  /**
   * Does nothing if the turn has already ended. `alongside` runs before the status changes, so that windows
   * receive its writes first.
   */
  end(
    { sessionId, id }: TurnKey,
    { outcome, endedAt }: { outcome: TurnOutcome; endedAt: number | null },
    alongside: () => void,
  ): void {
    assert(this.database.connection.inTransaction);
    const sql = `UPDATE turns SET outcome = ?, endedAt = ?
      WHERE sessionId = ? AND id = ? AND outcome IS NULL`;
    if (!this.database.run(sql, outcome, endedAt, sessionId, id)) return;
    alongside();
    this.catalog.markTurnEnded(sessionId, outcome);
  }

  /** Adds an imported turn, which an agent ran outside Holdfast. */
  addFinished({ sessionId, id }: TurnKey, position: number, agentId: string): void {
    const sql = `INSERT INTO turns (sessionId, id, position, agentId, outcome)
      VALUES (?, ?, ?, ?, 'completed')`;
    this.database.run(sql, sessionId, id, position, agentId);
  }
}
