import { isDeepStrictEqual } from 'node:util';
import type { Publish } from '#contract/events';
import type { Move, PermissionMode, ResolvedProfile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { SessionPage } from '#contract/library-requests';
import type { Payload } from '#contract/requests';
import type { SessionChange } from '#contract/shapes';
import {
  standaloneWorkspaceId,
  type Grant,
  type Session,
  type SessionStatus,
  type Shelf,
  type Usage,
} from '#contract/session';
import type { TurnOutcome } from '#contract/transcript';
import type { Database } from '../database/database';
import type { SearchIndex } from '../transcript/search-index';
import type { Reservation } from '../workspaces/private-directories';

export interface NewSession extends Partial<Pick<Session, 'shelf' | 'createdAt' | 'updatedAt'>> {
  readonly title: string;
  readonly parentId?: string | null;
  readonly worktreeId?: string;
}

type Stored = 'profile' | 'usage' | 'moves' | 'grants' | 'worktree' | 'isPinned' | 'isUnread';

interface Row extends Omit<Session, Stored | 'stamp' | 'background'> {
  readonly profile: string | null;
  readonly usage: string | null;
  readonly moves: string;
  readonly grants: string;
  readonly worktree: string | null;
  readonly isPinned: number;
  readonly isUnread: number;
}

type Fields = Partial<
  Omit<Row, 'turnId' | 'waitsUntil' | 'heldMessages' | 'worktree' | 'stage' | 'check'> & {
    isNamed: number;
    shelvedAt: number;
    folderKind: 'project';
    worktreeId: null;
  }
>;
type LiveStatus = Pick<Session, 'status' | 'turnId'>;

const select = `SELECT id, workspaceId, title, status, profile, usage, createdAt, updatedAt,
  shelf, isPinned, isUnread, parentId, permissionMode, moves, grants, added, removed, uncertainFiles,
  (SELECT id FROM turns WHERE sessionId = sessions.id AND outcome IS NULL) AS turnId,
  (SELECT min(notBefore) FROM operations WHERE phase = 'queued' AND sessionId = sessions.id) AS waitsUntil,
  (SELECT count(*) FROM operations WHERE phase = 'held' AND sessionId = sessions.id) AS heldMessages,
  (SELECT stage FROM session_stages WHERE sessionId = sessions.id) AS stage,
  (SELECT status FROM session_checks WHERE sessionId = sessions.id) AS "check",
  (SELECT title FROM sessions parent WHERE parent.id = sessions.parentId
     AND parent.shelf IN ('active', 'archived')) AS parentTitle,
  (SELECT json_object('id', id, 'branch', branch, 'path', path,
     'isPresent', json(iif(state = 'present', 'true', 'false')),
     'lacksSetUp', json(coalesce(facts -> 'lacksSetUp', 'false')),
     'isUntrusted', json(coalesce(facts -> 'isUntrusted', 'false')))
   FROM worktrees WHERE worktrees.id = worktreeId) AS worktree
  FROM sessions`;
const pageSize = 50;
const firstPage = { isPinned: true, updatedAt: Number.MAX_SAFE_INTEGER, id: '' };

export function statusAfter(outcome: TurnOutcome): SessionStatus {
  return outcome === 'completed' ? 'idle' : outcome;
}

/** Owns the `sessions` table. Session ids are stored in lower case, and lookups ignore case. */
export class Catalog {
  /** Each running turn's status. It is kept in memory, so that a Stop shows even on a full disk. */
  readonly #live = new Map<string, LiveStatus>();
  readonly #background = new Map<string, Session['background']>();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly index: SearchIndex,
  ) {}

  /** Finds a session on any shelf, including a deleted session. */
  find(id: string): Session | undefined {
    const row = this.database.get<Row>(`${select} WHERE id = ?`, id.toLowerCase());
    return row && this.#view(row);
  }

  /** Returns an active or archived session, and throws for any other. */
  get(id: string): Session {
    const session = this.find(id);
    if (session?.shelf === 'active' || session?.shelf === 'archived') return session;
    return refuseAsGone();
  }

  /** Lists pinned sessions first, then the most recently updated. */
  page(request: Payload<'listSessions'>): SessionPage {
    const { workspaceId, shelf, before = firstPage } = request;
    const rows = this.database.all<Row>(
      `${select} WHERE workspaceId = ? AND shelf = ? AND (isPinned, updatedAt, id) < (?, ?, ?)
       ORDER BY isPinned DESC, updatedAt DESC, id DESC LIMIT ?`,
      workspaceId,
      shelf,
      Number(before.isPinned),
      before.updatedAt,
      before.id,
      pageSize + 1,
    );
    const sessions = rows.slice(0, pageSize).map((row) => this.#view(row));
    return { workspaceId, shelf, sessions, hasMore: rows.length > pageSize };
  }

  /** The active sessions with news that the user has not seen, newest first. */
  unread(limit: number): Session[] {
    const sql = `${select} WHERE shelf = 'active' AND isUnread ORDER BY updatedAt DESC LIMIT ?`;
    return this.database.all<Row>(sql, limit).map((row) => this.#view(row));
  }

  createInProject(id: string, workspaceId: string, session: NewSession): void {
    if (workspaceId === standaloneWorkspaceId) {
      throw new Refused('invalid', 'A standalone chat can be made only with its own directory.');
    }
    this.#insert(id.toLowerCase(), workspaceId, session);
  }

  createChat({ sessionId }: Reservation, session: NewSession): void {
    this.#insert(sessionId, standaloneWorkspaceId, session);
  }

  change(id: string, change: SessionChange): void {
    if ('title' in change) this.#set(id, { title: oneLine(change.title), isNamed: 1 });
    else if ('shelf' in change) this.#set(id, { shelf: change.shelf, shelvedAt: Date.now() });
    else if ('isPinned' in change) this.#set(id, { isPinned: Number(change.isPinned) });
    else this.#set(id, { isUnread: Number(change.isUnread) });
  }

  allIn(workspaceId: string): Pick<Session, 'id' | 'shelf'>[] {
    return this.database.all('SELECT id, shelf FROM sessions WHERE workspaceId = ?', workspaceId);
  }

  moveAll(from: string, workspaceId: string): void {
    for (const { id } of this.allIn(from)) this.#set(id, { workspaceId });
  }

  shelvedBefore(shelf: Shelf, time: number): string[] {
    const sql = 'SELECT id FROM sessions WHERE shelf = ? AND shelvedAt < ?';
    return this.database.all<{ id: string }>(sql, shelf, time).map(({ id }) => id);
  }

  /** Permanently deletes a session and every row that refers to it. */
  erase(id: string): void {
    this.database.run('DELETE FROM sessions WHERE id = ?', id);
    this.#live.delete(id);
    this.database.afterCommit(() => this.publish({ type: 'session-removed', sessionId: id }));
  }

  folderOf(id: string): { kind: 'project' | 'private' | 'worktree'; worktreeId: string | null } {
    const sql = 'SELECT folderKind AS kind, worktreeId FROM sessions WHERE id = ?';
    return this.database.get(sql, id.toLowerCase()) ?? refuseAsGone();
  }

  /** The sessions that work in a worktree, including archived and deleted sessions. */
  sharing(worktreeId: string): Pick<Session, 'id' | 'shelf' | 'title'>[] {
    const sql = 'SELECT id, shelf, title FROM sessions WHERE worktreeId = ? ORDER BY id';
    return this.database.all(sql, worktreeId);
  }

  moveToProjectFolder(id: string): void {
    this.#set(id, { folderKind: 'project', worktreeId: null });
  }

  markTurnBegun(id: string): void {
    this.#set(id, { status: 'starting', shelf: 'active', updatedAt: Date.now() });
  }

  markTurnEnded(id: string, outcome: TurnOutcome): void {
    this.database.afterCommit(() => this.#live.delete(id));
    this.#set(id, { status: statusAfter(outcome), isUnread: Number(outcome !== 'stopped') });
  }

  showLive(id: string, status: LiveStatus): void {
    this.#live.set(id, status);
    this.announce(id);
  }

  showBackground(id: string, processes: Session['background']): void {
    const hadAny = this.#background.delete(id);
    if (processes.length > 0) this.#background.set(id, processes);
    if (hadAny || processes.length > 0) this.announce(id);
  }

  setProfile(id: string, profile: ResolvedProfile): void {
    this.#set(id, { profile: JSON.stringify(profile) });
  }

  setPermissionMode(id: string, permissionMode: PermissionMode): void {
    this.#set(id, { permissionMode });
  }

  setMoves(id: string, moves: readonly Move[]): void {
    this.#set(id, { moves: JSON.stringify(moves) });
  }

  setGrants(id: string, grants: readonly Grant[]): void {
    this.#set(id, { grants: JSON.stringify(grants) });
  }

  /** An agent's title never replaces one that the user gave. */
  suggestTitle(id: string, title: string): void {
    const isNamed = this.database.get('SELECT 1 FROM sessions WHERE id = ? AND isNamed', id);
    if (!isNamed) this.#set(id, { title: oneLine(title) });
  }

  /** Keeps the last known cost, because agents include the cost in only some usage updates. */
  setUsage(id: string, usage: Usage): void {
    const cost = usage.cost ?? this.find(id)?.usage?.cost ?? null;
    this.#set(id, { usage: JSON.stringify({ ...usage, cost }) });
  }

  setChangeTotals(id: string, totals: Pick<Session, 'added' | 'removed' | 'uncertainFiles'>): void {
    const known = this.find(id);
    if (known && !isDeepStrictEqual(known, { ...known, ...totals })) this.#set(id, totals);
  }

  /** Sends the session's current state to the windows, once the transaction has committed. */
  announce(id: string): void {
    this.database.afterCommit(() => {
      const session = this.find(id);
      if (session && session.shelf !== 'incoming') this.publish({ type: 'session', session });
    });
  }

  #insert(id: string, workspaceId: string, session: NewSession): void {
    const { shelf = 'active', parentId = null, worktreeId, createdAt = Date.now() } = session;
    const title = oneLine(session.title);
    this.database.run(
      `INSERT INTO sessions
         (id, workspaceId, folderKind, worktreeId, title, parentId, shelf, shelvedAt, createdAt, updatedAt)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      id,
      workspaceId,
      workspaceId === standaloneWorkspaceId ? 'private' : worktreeId ? 'worktree' : 'project',
      worktreeId ?? null,
      title,
      parentId?.toLowerCase() ?? null,
      shelf,
      Date.now(),
      createdAt,
      session.updatedAt ?? createdAt,
    );
    this.index.setTitle(id, title);
    this.announce(id);
  }

  #set(id: string, fields: Fields): void {
    const assignments = Object.keys(fields).map((name) => `${name} = @${name}`);
    this.database.transaction('written', () => {
      this.database.run(`UPDATE sessions SET ${assignments.join()} WHERE id = @id`, {
        ...fields,
        id,
      });
      if (fields.title !== undefined) this.index.setTitle(id, fields.title);
      this.announce(id);
    });
  }

  #view(row: Row): Session {
    return {
      ...row,
      ...this.#live.get(row.id),
      background: this.#background.get(row.id) ?? [],
      profile: JSON.parse(row.profile ?? 'null') as ResolvedProfile | null,
      usage: JSON.parse(row.usage ?? 'null') as Usage | null,
      moves: JSON.parse(row.moves) as Move[],
      grants: JSON.parse(row.grants) as Grant[],
      worktree: JSON.parse(row.worktree ?? 'null') as Session['worktree'],
      isPinned: row.isPinned === 1,
      isUnread: row.isUnread === 1,
      stamp: this.database.stamp(),
    };
  }
}

function refuseAsGone(): never {
  throw new Refused('not_found', 'That session no longer exists.');
}

function oneLine(title: string): string {
  return (
    title.slice(0, 2000).replace(/\s+/g, ' ').trim().slice(0, 200).toWellFormed() || 'Untitled'
  );
}
