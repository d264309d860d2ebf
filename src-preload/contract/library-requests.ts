import { z } from 'zod';
import { request } from './request';
import type { ListedShelf, Session } from './session';
import { count, id, listOf, name, path, sessionChange, sessionId, shelf } from './shapes';
import type { AgentSession, ImportResult } from './transfer';
import type { RemovalQuestion } from './worktree';

export interface SessionPage {
  readonly workspaceId: string;
  readonly shelf: ListedShelf;
  readonly sessions: readonly Session[];
  readonly hasMore: boolean;
}

export interface SearchHit {
  readonly session: Session;
  /** The newest message that matches. Null if only the title does. */
  readonly message: { readonly position: number; readonly snippet: string } | null;
}

export const libraryRequests = {
  listSessions: request({
    workspaceId: id,
    shelf,
    before: z.object({ isPinned: z.boolean(), updatedAt: count, id }).optional(),
  }).returns<SessionPage>(),
  /** Returns null, or a question for each worktree that was not removed and each chat with a busy terminal. */
  changeSessions: request({
    sessionIds: z.array(sessionId).max(100_000),
    change: sessionChange,
    /** The paths from a `RemovalQuestion` that the user has agreed to lose. */
    agreed: listOf(path).optional(),
  }).returns<readonly RemovalQuestion[] | null>(),
  searchSessions: request({ query: name }).returns<readonly SearchHit[]>(),
  findInSession: request({ sessionId, phrase: name.min(1) }).returns<readonly number[]>(),
  forkSession: request({ sessionId, position: count }).returns<Session>(),
  exportSession: request({ sessionId, format: z.enum(['markdown', 'jsonl']) }).returns<
    string | null
  >(),
  importSessions: request({}).returns<readonly ImportResult[]>(),
  importCopy: request({ file: path }).returns<readonly ImportResult[]>(),
  listAgentSessions: request({ workspaceId: id, agentId: name }).returns<readonly AgentSession[]>(),
  bringInAgentSession: request({
    workspaceId: id,
    agentId: name,
    agentSessionId: name,
    title: name,
  }).returns<Session>(),
};
