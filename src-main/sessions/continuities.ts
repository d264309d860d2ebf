import type { Database } from '../database/database';

/** How to reach one agent's own memory of a session, and how far that goes. */
export interface Continuity {
  readonly agentId: string;
  readonly agentSessionId: string;
  /** The transcript position at which it began. It knows the agent's own turns after that. */
  readonly since: number;
  /** The transcript position up to which it has been told everything else. */
  readonly seen: number;
  /** After a rewind: the agent's id for the last message that it may remember. */
  readonly forkAt?: string | null;
}

const select =
  'SELECT agentId, agentSessionId, since, seen, forkAt FROM continuities WHERE sessionId = ?';

/** One continuity record for each agent that a session has used. */
export class Continuities {
  constructor(private readonly database: Database) {}

  find(sessionId: string, agentId: string): Continuity | undefined {
    return this.database.get(`${select} AND agentId = ?`, sessionId, agentId);
  }

  allOf(sessionId: string): Continuity[] {
    return this.database.all(select, sessionId);
  }

  /** Call it inside a transaction. */
  replaceAll(sessionId: string, all: readonly Continuity[]): void {
    this.database.run('DELETE FROM continuities WHERE sessionId = ?', sessionId);
    for (const continuity of all) this.set(sessionId, continuity);
  }

  set(sessionId: string, continuity: Continuity): void {
    this.database.run(
      `INSERT OR REPLACE INTO continuities (sessionId, agentId, agentSessionId, since, seen, forkAt)
       VALUES (@sessionId, @agentId, @agentSessionId, @since, @seen, @forkAt)`,
      { sessionId, forkAt: null, ...continuity },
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
