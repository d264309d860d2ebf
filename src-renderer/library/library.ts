import { createStore } from 'zustand/vanilla';
import type { DraftSummary } from '#contract/draft';
import type { SessionPage } from '#contract/library-requests';
import type { Payload, Startup } from '#contract/requests';
import {
  initialSidebar,
  type ListedShelf,
  type Session,
  type SidebarLayout,
  type Workspace,
} from '#contract/session';
import { newer } from '#contract/stamp';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

export interface LibraryState {
  readonly workspaces: ReadonlyMap<string, Workspace>;
  readonly sessions: ReadonlyMap<string, Session>;
  readonly drafts: ReadonlyMap<string, DraftSummary>;
  readonly shelf: ListedShelf;
  /** The cursor for the next page of older sessions, keyed by `pageKey`. */
  readonly next: Readonly<Record<string, Payload<'listSessions'>['before']>>;
  readonly selected: ReadonlySet<string>;
  readonly sidebar: SidebarLayout;
}

export function pageKey(shelf: ListedShelf, workspaceId: string): string {
  return `${shelf} ${workspaceId}`;
}

export class Library {
  readonly state = createStore<LibraryState>(() => ({
    workspaces: new Map(),
    sessions: new Map(),
    drafts: new Map(),
    shelf: 'active',
    next: {},
    selected: new Set(),
    sidebar: initialSidebar,
  }));

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  /** Events that have already arrived are newer than the start-up reply, so their data wins. */
  start(startup: Startup): void {
    this.state.setState(({ workspaces, drafts }) => ({
      workspaces: new Map([...byId(startup.workspaces), ...workspaces]),
      drafts: new Map([...byId(startup.drafts), ...drafts]),
      sidebar: startup.sidebar,
    }));
    for (const page of startup.pages) this.#addPage(page);
  }

  receiveSessions(received: readonly Session[]): void {
    const known = this.state.getState().sessions;
    if (received.every((session) => known.get(session.id) === session)) return;
    const sessions = new Map(known);
    for (const session of received) {
      sessions.set(session.id, newer(sessions.get(session.id), session));
    }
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

  forget(kind: 'sessions' | 'workspaces', id: string): void {
    const rest = new Map<string, unknown>(this.state.getState()[kind]);
    if (rest.delete(id)) this.state.setState({ [kind]: rest });
  }

  select(ids: Iterable<string>): void {
    const selected = new Set(ids);
    if (selected.size + this.state.getState().selected.size > 0) this.state.setState({ selected });
  }

  changeSidebar(change: Partial<SidebarLayout>): void {
    const sidebar = { ...this.state.getState().sidebar, ...change };
    this.state.setState({ sidebar });
    void this.toasts.report(this.connection.once('setSidebar', sidebar));
  }

  toggleFolded(workspaceId: string): void {
    const folded = new Set(this.state.getState().sidebar.folded);
    this.changeSidebar({ folded: [...folded.symmetricDifference(new Set([workspaceId]))] });
  }

  /** Shows a width during a drag. `changeSidebar` saves it afterwards. */
  resizeSidebar(width: number): void {
    this.state.setState(({ sidebar }) => ({ sidebar: { ...sidebar, width } }));
  }

  async showShelf(shelf: ListedShelf): Promise<void> {
    this.state.setState({ shelf, selected: new Set() });
    const { workspaces, next } = this.state.getState();
    const unread = [...workspaces.keys()].filter((id) => !(pageKey(shelf, id) in next));
    await Promise.all(unread.map((id) => this.loadMore(id)));
  }

  async loadMore(workspaceId: string): Promise<void> {
    const { shelf } = this.state.getState();
    const cursor = () => this.state.getState().next[pageKey(shelf, workspaceId)];
    const before = cursor();
    const reply = await this.connection.insist('listSessions', { workspaceId, shelf, before });
    if (reply.ok && cursor() === before) this.#addPage(reply.value);
  }

  #addPage({ workspaceId, shelf, sessions, hasMore }: SessionPage): void {
    const last = hasMore ? sessions.at(-1) : undefined;
    const before = last && { isPinned: last.isPinned, updatedAt: last.updatedAt, id: last.id };
    this.receiveSessions(sessions);
    this.state.setState(({ next }) => ({
      next: { ...next, [pageKey(shelf, workspaceId)]: before },
    }));
  }
}

function byId<Item extends { id: string }>(items: readonly Item[]): [string, Item][] {
  return items.map((item) => [item.id, item]);
}
