import type { Database } from '../database/database';

/** How to reach one agent's own memory of a session, and how far that goes. */
export interface Continuity {
  readonly agentId: string;
  readonly agentSessionId: string;
  /** The transcript position at which it began. It knows the agent's own turns after that. */
  readonly since: number;
  /** The transcript position up to which it has been told everything else. */
  readonly seen: number;
}

/** One continuity record for each agent that a session has used. */
export class Continuities {
  constructor(private readonly database: Database) {}

  find(sessionId: string, agentId: string): Continuity | undefined {
    const sql = `SELECT agentId, agentSessionId, since, seen FROM continuities
      WHERE sessionId = ? AND agentId = ?`;
    return this.database.get(sql, sessionId, agentId);
  }

  set(sessionId: string, continuity: Continuity): void {
    this.database.run(
      `INSERT OR REPLACE INTO continuities (sessionId, agentId, agentSessionId, since, seen)
       VALUES (@sessionId, @agentId, @agentSessionId, @since, @seen)`,
      { sessionId, ...continuity },
    );
  }

  /** The listed session that already goes on with an agent's own. */
  sessionContinuing(agentSessionId: string): string | undefined {
    return this.database.get<{ id: string }>(
      `SELECT id FROM continuities CROSS JOIN sessions ON id = sessionId
       WHERE agentSessionId = ? AND shelf IN ('active', 'archived')`,
      agentSessionId,
    )?.id;
  }
}
