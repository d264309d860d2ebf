import type { Restoration } from '#contract/changes';
import { Refused } from '#contract/reply';
import type { EntryUpdate } from '../checkpoints/unfinished-undos';
import type { AgentMemory } from '../controller/dispatch/agent-memory';
import type { Database } from '../database/database';
import type { Appended, DraftStore } from '../drafts/draft-store';
import type { Catalog } from '../sessions/catalog';
import type { Continuities, Continuity } from '../sessions/continuities';
import type { Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';
import { turnsFrom } from './targets';

export interface RewindParts {
  readonly database: Database;
  readonly journal: Journal;
  readonly catalog: Catalog;
  readonly drafts: DraftStore;
  readonly turns: Turns;
  readonly continuities: Continuities;
  readonly memory: AgentMemory;
}

/** What taking a rewind back needs. */
interface RewindState {
  readonly continuities: readonly Continuity[];
  readonly draft: Appended;
  /** The files that it undid, turn by turn, oldest first. */
  readonly undone: readonly { readonly turnId: string; readonly paths: readonly string[] }[];
}

/** The conversation's part in a rewind. Call what writes inside a transaction. */
export class Rewinds {
  constructor(private readonly parts: RewindParts) {}

  fold(
    sessionId: string,
    named: number,
    files: Restoration,
    updates: readonly EntryUpdate[],
  ): void {
    const { database, journal, drafts, continuities, memory } = this.parts;
    const turns = turnsFrom(journal, sessionId, named);
    const { position: from = named, text = '', attachments = [] } = turns.at(-1) ?? {};
    const byTurn = [...Map.groupBy(updates, ({ changeSetId }) => changeSetId)].reverse();
    const state: RewindState = {
      continuities: continuities.allOf(sessionId),
      draft: drafts.append(this.#ownerOf(sessionId), { text, attachments }),
      undone: byTurn.map(([turnId, own]) => ({ turnId, paths: own.map(({ path }) => path) })),
    };

    journal.append(sessionId, null, [{ type: 'rewind', from, messages: turns.length, ...files }]);
    memory.forgetFrom(sessionId, from);
    const sql = 'INSERT INTO rewinds (sessionId, id, state) VALUES (?, ?, ?)';
    database.run(sql, sessionId, journal.lastSequence(sessionId), JSON.stringify(state));
  }

  /** Refuses if the rewind can no longer be taken back. */
  stateOf(sessionId: string, id: number): RewindState {
    const { database, journal, turns } = this.parts;
    const sql = 'SELECT id, state FROM rewinds WHERE sessionId = ? ORDER BY id DESC LIMIT 1';
    const last = database.get<{ id: number; state: string }>(sql, sessionId);
    if (last?.id !== id || !journal.itemAt(sessionId, id) || turns.hasAnyAfter(sessionId, id)) {
      throw new Refused('conflict', 'The session has moved on since that rewind.');
    }
    return JSON.parse(last.state) as RewindState;
  }

  unfold(sessionId: string, id: number): void {
    const { database, journal, drafts, continuities } = this.parts;
    const state = this.stateOf(sessionId, id);
    const key = journal.itemAt(sessionId, id)?.key ?? '';
    journal.append(sessionId, null, [{ type: 'rewind-undone', key, position: id }]);
    continuities.replaceAll(sessionId, state.continuities);
    drafts.takeBack(this.#ownerOf(sessionId), state.draft);
    database.run('DELETE FROM rewinds WHERE sessionId = ? AND id = ?', sessionId, id);
  }

  #ownerOf(sessionId: string): { workspaceId: string; sessionId: string } {
    return { workspaceId: this.parts.catalog.get(sessionId).workspaceId, sessionId };
  }
}
