import type { CheckResult, CheckStatus } from '#contract/checks';
import type { Database } from '../database/database';
import type { Catalog } from '../sessions/catalog';

/** A result is stored under this key and the fingerprint of the checked files. */
export interface CheckKey {
  readonly workspaceId: string;
  readonly command: string;
}

export interface NewResult extends CheckKey, CheckResult {
  readonly folderId: string;
  readonly sessionId: string | null;
  readonly output: string;
}

const keptResults = 300;
const select =
  'SELECT id, hasPassed, fingerprint, endedAt, tookMs, note, turnId FROM check_results';

/** Owns the tables `check_results` and `session_checks`. */
export class CheckRecords {
  constructor(
    private readonly database: Database,
    private readonly catalog: Catalog,
  ) {}

  /** A run never outlives the app, so after a restart no check is under way. */
  recover(): void {
    this.database.run(
      "UPDATE session_checks SET status = 'unchecked' WHERE status IN ('due', 'waiting', 'checking')",
    );
  }

  find({ workspaceId, command }: CheckKey, fingerprint: string): CheckResult | undefined {
    return this.#newest(
      'workspaceId = ? AND command = ? AND fingerprint = ?',
      workspaceId,
      command,
      fingerprint,
    )[0];
  }

  lastIn({ workspaceId, command }: CheckKey, folderId: string): CheckResult | undefined {
    return this.#newest(
      'workspaceId = ? AND command = ? AND folderId = ?',
      workspaceId,
      command,
      folderId,
    )[0];
  }

  ofTurns({ workspaceId, command }: CheckKey, sessionId: string): CheckResult[] {
    const all = this.#newest(
      'workspaceId = ? AND command = ? AND sessionId = ? AND turnId IS NOT NULL',
      workspaceId,
      command,
      sessionId,
    );
    return [...new Map(all.reverse().map((result) => [result.turnId, result])).values()];
  }

  outputOf(id: string): string {
    return (
      this.database.get<{ output: string }>('SELECT output FROM check_results WHERE id = ?', id)
        ?.output ?? ''
    );
  }

  add(result: NewResult): void {
    const { database } = this;
    database.transaction('written', () => {
      database.run(
        `INSERT INTO check_results (id, workspaceId, folderId, sessionId, turnId, command, fingerprint, hasPassed, endedAt, tookMs, note, output)
         VALUES (@id, @workspaceId, @folderId, @sessionId, @turnId, @command, @fingerprint, @hasPassed, @endedAt, @tookMs, @note, @output)`,
        { ...result, hasPassed: Number(result.hasPassed) },
      );
      const older =
        'SELECT number FROM check_results WHERE workspaceId = ? ORDER BY number DESC LIMIT -1 OFFSET ?';
      database.run(
        `DELETE FROM check_results WHERE number IN (${older})`,
        result.workspaceId,
        keptResults,
      );
    });
  }

  /** The sessions whose sidebar rows show this folder's check status. */
  sessionsIn(folderId: string): string[] {
    const sql = 'SELECT sessionId FROM session_checks WHERE folderId = ?';
    return this.database
      .all<{ sessionId: string }>(sql, folderId)
      .map(({ sessionId }) => sessionId);
  }

  /** Returns one active session for each folder whose status is Passed. */
  passedSessions(): string[] {
    const sql = `SELECT sessionId FROM session_checks JOIN sessions ON id = sessionId
      WHERE session_checks.status = 'passed' AND shelf = 'active' GROUP BY +folderId`;
    return this.database.all<{ sessionId: string }>(sql).map(({ sessionId }) => sessionId);
  }

  setStatus(sessionId: string, folderId: string, status: CheckStatus): void {
    const sql = `INSERT INTO session_checks (sessionId, folderId, status) SELECT id, @folderId, @status FROM sessions WHERE id = @sessionId
      ON CONFLICT DO UPDATE SET folderId = @folderId, status = @status WHERE (folderId, status) IS NOT (@folderId, @status)`;
    this.database.transaction('written', () => {
      if (this.database.run(sql, { sessionId, folderId, status }) > 0) {
        this.catalog.announce(sessionId);
      }
    });
  }

  #newest(condition: string, ...values: string[]): CheckResult[] {
    return this.database
      .all<Omit<CheckResult, 'hasPassed'> & { hasPassed: number }>(
        `${select} WHERE ${condition} ORDER BY number DESC`,
        ...values,
      )
      .map((row) => ({ ...row, hasPassed: row.hasPassed === 1 }));
  }
}
