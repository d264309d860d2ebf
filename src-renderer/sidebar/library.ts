import { createStore } from 'zustand/vanilla';
import type { DraftSummary } from '#contract/draft';
import type { SessionPage, Startup } from '#contract/requests';
import type { Session, Workspace } from '#contract/session';
import { newer } from '#contract/stamp';
import type { Connection } from '../connection';

export interface LibraryState {
  readonly workspaces: ReadonlyMap<string, Workspace>;
  readonly sessions: ReadonlyMap<string, Session>;
  readonly drafts: ReadonlyMap<string, DraftSummary>;
  /** By workspace: where its next page of older sessions starts, if it has one. */
  readonly next: Readonly<Record<string, Pick<Session, 'updatedAt' | 'id'> | undefined>>;
}

/** The workspaces, sessions and drafts that this window has heard of. */
export class Library {
  readonly state = createStore<LibraryState>(() => ({
    workspaces: new Map(),
    sessions: new Map(),
    drafts: new Map(),
    next: {},
  }));

  constructor(private readonly connection: Connection) {}

  /** What events have brought since is newer than the start-up reply, and stays. */
  start(startup: Startup): void {
    this.state.setState(({ workspaces, drafts }) => ({
      workspaces: new Map([...byId(startup.workspaces), ...workspaces]),
      drafts: new Map([...byId(startup.drafts), ...drafts]),
    }));
    for (const page of startup.pages) this.#addPage(page);
  }

  receiveSessions(received: readonly Session[]): void {
    const sessions = new Map(this.state.getState().sessions);
    for (const session of received)
      sessions.set(session.id, newer(sessions.get(session.id), session));
    this.state.setState({ sessions });
  }

  receiveWorkspace(workspace: Workspace): void {
    this.state.setState(({ workspaces }) => ({
      workspaces: new Map(workspaces).set(workspace.id, workspace),
    }));
  }

  receiveDraft(summary: DraftSummary): void {
    this.state.setState(({ drafts }) => ({ drafts: new Map(drafts).set(summary.id, summary) }));
  }

  async loadMore(workspaceId: string): Promise<void> {
    const before = this.state.getState().next[workspaceId];
    if (!before) return;
    const reply = await this.connection.insist('listSessions', { workspaceId, before });
    if (reply.ok && this.state.getState().next[workspaceId] === before) this.#addPage(reply.value);
  }

  #addPage({ workspaceId, sessions, hasMore }: SessionPage): void {
    const last = hasMore ? sessions.at(-1) : undefined;
    const before = last && { updatedAt: last.updatedAt, id: last.id };
    this.receiveSessions(sessions);
    this.state.setState(({ next }) => ({ next: { ...next, [workspaceId]: before } }));
  }
}

function byId<Item extends { id: string }>(items: readonly Item[]): [string, Item][] {
  return items.map((item) => [item.id, item]);
}
