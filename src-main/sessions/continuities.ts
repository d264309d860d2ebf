import assert from 'node:assert';
import type { Database } from '../database/database';

/** Names one agent's own conversation for a session, and records how much of the session that agent knows. */
export interface Continuity {
  readonly agentId: string;
  readonly agentSessionId: string;
  /** The transcript position at which the conversation began. The agent knows its own later turns. */
  readonly since: number;
  /** The transcript position up to which the agent has been briefed on everything else. */
  readonly seen: number;
  /** After a rewind, the agent's id for the last message that it may remember. */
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

  replaceAll(sessionId: string, all: readonly Continuity[]): void {
    assert(this.database.connection.inTransaction);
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

  /** Finds the active or archived session that already continues an agent's conversation. */
  sessionContinuing(agentSessionId: string): string | undefined {
    return this.database.get<{ id: string }>(
      `SELECT id FROM continuities CROSS JOIN sessions ON id = sessionId
       WHERE agentSessionId = ? AND shelf IN ('active', 'archived')`,
      agentSessionId,
    )?.id;
  }
}
