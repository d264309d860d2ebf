import type { Reply } from '#contract/reply';
import type { SessionChange } from '#contract/shapes';
import type { ListedShelf, Session } from '#contract/session';
import type { AgentSession } from '#contract/transfer';
import type { Connection } from '../base/connection';
import type { Navigation } from '../navigation/navigation';
import type { Overlays } from '../navigation/overlays';
import type { Toasts } from '../ui/toasts';
import type { Library } from './library';

export interface Action {
  readonly label: string;
  readonly run: () => void;
}

export interface LibraryParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly library: Library;
  readonly navigation: Navigation;
  readonly overlays: Overlays;
}

const movedTo: Record<ListedShelf, string> = {
  active: 'restored',
  archived: 'archived',
  deleted: 'deleted',
};

/** The session actions that the menus, the palette and the shortcuts share. */
export class SessionActions {
  constructor(private readonly parts: LibraryParts) {}

  actionsFor(sessions: readonly Session[]): Action[] {
    const [first] = sessions;
    if (!first) return [];
    const move = (label: string, shelf: ListedShelf): Action => ({
      label,
      run: () => void this.move(sessions, shelf),
    });
    if (first.shelf === 'deleted') return [move('Restore', 'active')];

    const isPinned = !sessions.every((session) => session.isPinned);
    const sessionId = first.id;
    const rename = {
      label: 'Rename…',
      run: () => this.parts.overlays.open({ kind: 'rename', sessionId }),
    };
    const exports = [
      { label: 'Export as Markdown…', run: () => void this.#export(sessionId, 'markdown') },
      { label: 'Export as JSON Lines…', run: () => void this.#export(sessionId, 'jsonl') },
    ];
    return [
      ...(sessions.length === 1 ? [rename] : []),
      { label: isPinned ? 'Pin' : 'Unpin', run: () => void this.change(sessions, { isPinned }) },
      first.shelf === 'archived' ? move('Unarchive', 'active') : move('Archive', 'archived'),
      ...(sessions.length === 1 ? exports : []),
      move('Delete', 'deleted'),
    ];
  }

  /** Returns false, after showing a toast, if the change was refused. */
  async change(sessions: readonly Pick<Session, 'id'>[], change: SessionChange): Promise<boolean> {
    const { connection, toasts } = this.parts;
    const request = { sessionIds: sessions.map(({ id }) => id), change };
    return (await toasts.report(connection.once('changeSessions', request))) !== undefined;
  }

  async move(
    sessions: readonly Session[],
    shelf: ListedShelf,
    agreed: readonly string[] = [],
  ): Promise<void> {
    this.parts.library.select([]);
    const moved = await this.#shelve(sessions, shelf, agreed);
    if (moved.length === 0) return;
    const undo = (): void => {
      for (const [before, group] of Map.groupBy(moved, (session) => session.shelf)) {
        if (before !== 'incoming') void this.#shelve(group, before, []);
      }
    };
    const what = moved.length === 1 ? 'Session' : `${moved.length} sessions`;
    this.parts.toasts.show(`${what} ${movedTo[shelf]}.`, { label: 'Undo', run: undo });
  }

  fork(sessionId: string, position: number): Promise<void> {
    const { navigation, connection, toasts } = this.parts;
    return navigation.go(async () => {
      const forked = await toasts.report(connection.once('forkSession', { sessionId, position }));
      return forked ? { sessionId: forked.id } : null;
    });
  }

  /** A failure is ignored, because the session merely stays unread. */
  markRead(sessionId: string): void {
    const request = { sessionIds: [sessionId], change: { isUnread: false } };
    void this.parts.connection.once('changeSessions', request);
  }

  /** Lists the agent's own sessions in a project that Holdfast does not have yet. */
  listOwnedBy(agentId: string, workspaceId: string): Promise<Reply<readonly AgentSession[]>> {
    return this.parts.connection.once('listAgentSessions', { workspaceId, agentId });
  }

  bringIn(
    agentId: string,
    workspaceId: string,
    { id, title }: AgentSession,
  ): Promise<Reply<Session>> {
    const request = { workspaceId, agentId, agentSessionId: id, title };
    return this.parts.connection.once('bringInAgentSession', request);
  }

  /** Returns the sessions that moved, and asks the user about each worktree that was not removed. */
  async #shelve(
    sessions: readonly Session[],
    shelf: ListedShelf,
    agreed: readonly string[],
  ): Promise<readonly Session[]> {
    const { connection, toasts, overlays } = this.parts;
    const request = { sessionIds: sessions.map(({ id }) => id), change: { shelf }, agreed };
    const questions = await toasts.report(connection.once('changeSessions', request));
    if (questions === undefined) return [];

    let moved = sessions;
    for (const question of questions ?? []) {
      const own = sessions.filter(({ id, worktree }) => (worktree?.id ?? id) === question.folderId);
      const hasMoved = !question.holdsSession;
      if (!hasMoved) moved = moved.filter((one) => !own.includes(one));
      const agree = (paths: readonly string[]): void => {
        const all = [...agreed, ...paths];
        void (hasMoved ? this.#shelve(own, shelf, all) : this.move(own, shelf, all));
      };
      overlays.askAboutRemoval({ question, agree });
    }
    return moved;
  }

  async #export(sessionId: string, format: 'markdown' | 'jsonl'): Promise<void> {
    const { connection, toasts } = this.parts;
    const name = await toasts.report(connection.once('exportSession', { sessionId, format }));
    if (name) toasts.show(`Exported as ${name}.`);
  }
}
