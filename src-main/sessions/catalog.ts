import type { Publish } from '#contract/events';
import type { ResolvedProfile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { SessionPage } from '#contract/requests';
import type { Session, SessionStatus, Usage } from '#contract/session';
import type { TurnOutcome } from '#contract/transcript';
import type { Database } from '../database/database';
import type { Fact } from '../runtimes/runtime';

/** How to reach the agent's own memory of a session. */
export interface Continuity {
  readonly agentId: string;
  readonly agentSessionId: string;
  /** The transcript position up to which it knows the session. */
  readonly seen: number;
}

interface Row extends Omit<Session, 'profile' | 'usage' | 'stamp'> {
  readonly profile: string | null;
  readonly usage: string | null;
}

type Shown = Pick<Session, 'status' | 'turnId'>;

const columns = 'id, workspaceId, title, status, turnId, profile, usage, createdAt, updatedAt';
const pageSize = 50;

export function statusAfter(outcome: TurnOutcome): SessionStatus {
  return outcome === 'completed' ? 'idle' : outcome;
}

/** The session records. Nothing else writes them. */
export class Catalog {
  /** The state of a turn under way. It is not stored, so a Stop shows even on a full disk. */
  readonly #shown = new Map<string, Shown>();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
  ) {}

  get(id: string): Session {
    const row = this.database.get<Row>(`SELECT ${columns} FROM sessions WHERE id = ?`, id);
    if (!row) throw new Refused('not_found', 'That session no longer exists.');
    return this.#view(row);
  }

  /** Newest first. */
  page(workspaceId: string, before = { updatedAt: Number.MAX_SAFE_INTEGER, id: '' }): SessionPage {
    const rows = this.database.all<Row>(
      `SELECT ${columns} FROM sessions WHERE workspaceId = ? AND (updatedAt, id) < (?, ?)
       ORDER BY updatedAt DESC, id DESC LIMIT ?`,
      ...[workspaceId, before.updatedAt, before.id, pageSize + 1],
    );
    const sessions = rows.slice(0, pageSize).map((row) => this.#view(row));
    return { workspaceId, sessions, hasMore: rows.length > pageSize };
  }

  create({ id, workspaceId, title }: Pick<Session, 'id' | 'workspaceId' | 'title'>): void {
    this.database.run(
      `INSERT INTO sessions (id, workspaceId, title, status, createdAt, updatedAt)
       VALUES (@id, @workspaceId, @title, 'idle', @now, @now)`,
      { id, workspaceId, title, now: Date.now() },
    );
    this.#announce(id);
  }

  beginTurn(id: string, turnId: string): void {
    this.#set(id, { turnId, status: 'starting', updatedAt: Date.now() });
  }

  /** False if the turn already has its ending. */
  endTurn(id: string, turnId: string, outcome: TurnOutcome): boolean {
    const sql = 'UPDATE sessions SET turnId = NULL, status = ? WHERE id = ? AND turnId = ?';
    if (!this.database.run(sql, statusAfter(outcome), id, turnId)) return false;
    this.database.afterCommit(() => this.#shown.delete(id));
    this.#announce(id);
    return true;
  }

  show(id: string, shown: Shown): void {
    this.#shown.set(id, shown);
    this.#announce(id);
  }

  unendedTurns(): { id: string; turnId: string }[] {
    return this.database.all('SELECT id, turnId FROM sessions WHERE turnId IS NOT NULL');
  }

  setProfile(id: string, profile: ResolvedProfile): void {
    this.#set(id, { profile: JSON.stringify(profile) });
  }

  applyFact(id: string, fact: Fact): void {
    if ('usage' in fact) this.#set(id, { usage: JSON.stringify(fact.usage) });
    else this.#set(id, { title: fact.title.replace(/\s+/g, ' ').trim().slice(0, 200) });
  }

  continuityOf(id: string): Continuity | null {
    const sql = 'SELECT continuity FROM sessions WHERE id = ?';
    const row = this.database.get<{ continuity: string | null }>(sql, id);
    return JSON.parse(row?.continuity ?? 'null') as Continuity | null;
  }

  setContinuity(id: string, continuity: Continuity): void {
    const sql = 'UPDATE sessions SET continuity = ? WHERE id = ?';
    this.database.run(sql, JSON.stringify(continuity), id);
  }

  #set(id: string, fields: Partial<Row>): void {
    const assignments = Object.keys(fields).map((name) => `${name} = @${name}`);
    this.database.run(`UPDATE sessions SET ${assignments.join()} WHERE id = @id`, {
      ...fields,
      id,
    });
    this.#announce(id);
  }

  #view(row: Row): Session {
    return {
      ...row,
      ...this.#shown.get(row.id),
      profile: JSON.parse(row.profile ?? 'null') as ResolvedProfile | null,
      usage: JSON.parse(row.usage ?? 'null') as Usage | null,
      stamp: this.database.stamp(),
    };
  }

  #announce(id: string): void {
    this.database.afterCommit(() => this.publish({ type: 'session', session: this.get(id) }));
  }
}
