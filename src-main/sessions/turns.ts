import type { TurnOutcome } from '#contract/transcript';
import type { Database } from '../database/database';
import type { Catalog } from './catalog';
import type { Continuity } from './continuities';

export interface StoredTurn {
  readonly sessionId: string;
  readonly id: string;
  /** Its message's place in the transcript. Null if the message never left. */
  readonly position: number | null;
  /** Null for a shell command, and where it is not known. */
  readonly agentId: string | null;
  /** Null where Holdfast did not see it happen. */
  readonly startedAt: number | null;
  readonly endedAt: number | null;
  /** Null while it runs. */
  readonly outcome: TurnOutcome | null;
}

export type TurnKey = Pick<StoredTurn, 'sessionId' | 'id'>;

const select = 'SELECT sessionId, id, position, agentId, startedAt, endedAt, outcome FROM turns';

/** The stored turns. A session has at most one without an outcome. Write inside a transaction. */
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

  /** `before` is its agent's continuity record as it stands. */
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

  /** The id of an agent's last turn that it has had, and that no rewind has taken from it. */
  lastOf(sessionId: string, agentId: string): string | undefined {
    return this.database.get<{ id: string }>(
      `SELECT turns.id FROM turns JOIN transcript USING (sessionId, position)
       WHERE sessionId = ? AND agentId = ? AND rewoundBy IS NULL AND body ->> 'type' = 'user'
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
   * An agent's continuity record before its first turn from a position on. Undefined if it has had no
   * such turn, and null if the record is not known.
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
   * Does nothing if the turn already has its ending. Windows hear of the session's new status after
   * whatever `alongside` writes.
   */
  end(
    { sessionId, id }: TurnKey,
    { outcome, endedAt }: { outcome: TurnOutcome; endedAt: number | null },
    alongside: () => void,
  ): void {
    const sql = `UPDATE turns SET outcome = ?, endedAt = ?
      WHERE sessionId = ? AND id = ? AND outcome IS NULL`;
    if (!this.database.run(sql, outcome, endedAt, sessionId, id)) return;
    alongside();
    this.catalog.markTurnEnded(sessionId, outcome);
  }

  /** For a turn that an agent ran outside Holdfast. */
  addFinished({ sessionId, id }: TurnKey, position: number, agentId: string): void {
    const sql = `INSERT INTO turns (sessionId, id, position, agentId, outcome)
      VALUES (?, ?, ?, ?, 'completed')`;
    this.database.run(sql, sessionId, id, position, agentId);
  }
}
