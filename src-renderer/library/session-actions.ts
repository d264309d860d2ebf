import type { SearchHit, SessionChange } from '#contract/requests';
import type { ListedShelf, Session } from '#contract/session';
import type { Connection } from '../base/connection';
import type { Navigation } from '../navigation/navigation';
import type { Overlays } from '../navigation/overlays';
import type { TranscriptStore } from '../transcript/transcript-store';
import type { Toasts } from '../ui/toasts';
import type { Library } from './library';

export interface Action {
  readonly label: string;
  readonly run: () => void;
}

export interface ActionParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly library: Library;
  readonly navigation: Navigation;
  readonly overlays: Overlays;
  readonly transcript: TranscriptStore;
}

const movedTo: Record<ListedShelf, string> = {
  active: 'restored',
  archived: 'archived',
  deleted: 'deleted',
};

/** What can be done with sessions. The menus, the palette and the keys all take it from here. */
export class SessionActions {
  constructor(private readonly parts: ActionParts) {}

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

  /** False if it was refused, which the user has been told. */
  async change(sessions: readonly Pick<Session, 'id'>[], change: SessionChange): Promise<boolean> {
    const { connection, toasts } = this.parts;
    const request = { sessionIds: sessions.map(({ id }) => id), change };
    return (await toasts.report(connection.once('changeSessions', request))) !== undefined;
  }

  async move(sessions: readonly Session[], shelf: ListedShelf): Promise<void> {
    this.parts.library.select([]);
    if (!(await this.change(sessions, { shelf }))) return;
    const undo = (): void => {
      for (const [before, group] of Map.groupBy(sessions, (session) => session.shelf)) {
        if (before !== 'incoming') void this.change(group, { shelf: before });
      }
    };
    const what = sessions.length === 1 ? 'Session' : `${sessions.length} sessions`;
    this.parts.toasts.show(`${what} ${movedTo[shelf]}.`, { label: 'Undo', run: undo });
  }

  fork(sessionId: string, position: number): Promise<void> {
    const { navigation, connection, toasts } = this.parts;
    return navigation.go(async () => {
      const forked = await toasts.report(connection.once('forkSession', { sessionId, position }));
      return forked ? { sessionId: forked.id } : null;
    });
  }

  openHit({ session, message }: SearchHit, query: string): Promise<void> {
    if (message) {
      this.parts.transcript.reveal(session.id, message.position, query.trim().split(/\s+/));
    }
    return this.parts.navigation.open({ sessionId: session.id });
  }

  async #export(sessionId: string, format: 'markdown' | 'jsonl'): Promise<void> {
    const { connection, toasts } = this.parts;
    const name = await toasts.report(connection.once('exportSession', { sessionId, format }));
    if (name) toasts.show(`Exported as ${name}.`);
  }
}
