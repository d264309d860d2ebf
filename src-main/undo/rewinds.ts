import type { Restoration } from '#contract/changes';
import { Refused } from '#contract/reply';
import type { EntryUpdate } from '../checkpoints/unfinished-undos';
import type { Appended } from '../drafts/draft-store';
import type { Continuity } from '../sessions/continuities';
import { turnsFrom } from './targets';
import type { UndoParts } from './undo-parts';

/** The state that is stored with a rewind, so that the rewind can be undone. */
interface RewindState {
  readonly continuities: readonly Continuity[];
  readonly draft: Appended;
  /** The files that the rewind undid in each turn, oldest turn first. */
  readonly undone: readonly { readonly turnId: string; readonly paths: readonly string[] }[];
}

/** Rewinds a conversation, but not its files. Call it in a transaction. */
export function foldConversation(
  parts: UndoParts,
  sessionId: string,
  named: number,
  files: Restoration,
  updates: readonly EntryUpdate[],
): void {
  const { database, journal, drafts, continuities, memory } = parts;
  const turns = turnsFrom(journal, sessionId, named);
  const { workspaceId } = parts.catalog.get(sessionId);
  const { position: from = named, text = '', attachments = [] } = turns.at(-1) ?? {};
  const byTurn = [...Map.groupBy(updates, ({ changeSetId }) => changeSetId)].reverse();
  const state: RewindState = {
    continuities: continuities.allOf(sessionId),
    draft: drafts.append({ workspaceId, sessionId }, { text, attachments }),
    undone: byTurn.map(([turnId, own]) => ({ turnId, paths: own.map(({ path }) => path) })),
  };

  journal.append(sessionId, null, [{ type: 'rewind', from, messages: turns.length, ...files }]);
  memory.forgetFrom(sessionId, from);
  const sql = 'INSERT INTO rewinds (sessionId, id, state) VALUES (?, ?, ?)';
  database.run(sql, sessionId, journal.lastSequence(sessionId), JSON.stringify(state));
}

/** Returns a rewind's stored state. Refuses if the rewind can no longer be undone. */
export function rewindStateOf(parts: UndoParts, sessionId: string, id: number): RewindState {
  const { database, journal, turns } = parts;
  const sql = 'SELECT id, state FROM rewinds WHERE sessionId = ? ORDER BY id DESC LIMIT 1';
  const last = database.get<{ id: number; state: string }>(sql, sessionId);
  if (last?.id !== id || !journal.itemAt(sessionId, id) || turns.hasAnyAfter(sessionId, id)) {
    throw new Refused('conflict', 'The session has moved on since that rewind.');
  }
  return JSON.parse(last.state) as RewindState;
}

/** Restores a rewound conversation, but not its files. Call it in a transaction. */
export function unfoldConversation(parts: UndoParts, sessionId: string, id: number): void {
  const { database, journal, drafts, continuities } = parts;
  const state = rewindStateOf(parts, sessionId, id);
  const key = journal.itemAt(sessionId, id)?.key ?? '';
  journal.append(sessionId, null, [{ type: 'rewind-undone', key, position: id }]);
  continuities.replaceAll(sessionId, state.continuities);
  const { workspaceId } = parts.catalog.get(sessionId);
  drafts.takeBack({ workspaceId, sessionId }, state.draft);
  database.run('DELETE FROM rewinds WHERE sessionId = ? AND id = ?', sessionId, id);
}
