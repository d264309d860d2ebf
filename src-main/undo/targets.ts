import type { TurnChanges, UndoTarget } from '#contract/changes';
import { emptyMessage, isBlank, joinMessages, type Message } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { TranscriptItem } from '#contract/transcript';
import { isCounted, type ChangeEntry } from '../checkpoints/change-sets';
import type { Purpose } from '../checkpoints/unfinished-undos';
import type { Journal } from '../transcript/journal';
import { messageKey } from '../transcript/projection';
import type { WantedSlice } from './proposal';

export interface SentMessage extends Message {
  readonly position: number;
  readonly turnId: string | null;
}

/** The turns that an undo, redo or rewind affects, newest first. A rewind also affects every later turn. */
export interface ResolvedTarget {
  readonly target: TurnTarget;
  readonly purpose: Purpose;
  readonly turns: readonly SentMessage[];
  readonly wanted: readonly WantedSlice[];
}

export type TurnTarget = Exclude<UndoTarget, { kind: 'apply' }>;

export function resolveTarget(
  journal: Journal,
  sessionId: string,
  target: TurnTarget,
): ResolvedTarget {
  if (target.kind === 'rewind') {
    const position = target.position ?? lastMessage(journal, sessionId).position;
    const turns = turnsFrom(journal, sessionId, position);
    const wanted = turns.map(({ turnId }) => ({ id: turnId, wants: isCounted }));
    return {
      target: { ...target, position },
      purpose: { kind: 'rewind', position },
      turns,
      wanted,
    };
  }
  if ('ledgerId' in target) {
    return { target, purpose: { kind: target.kind }, turns: [], wanted: [{ id: target.ledgerId }] };
  }
  if (target.kind === 'redo' && target.rewindAt !== undefined) {
    const wanted = journal
      .turnsRewoundBy(sessionId, target.rewindAt)
      .map((id) => ({ id, wants: isCounted }));
    return { target, purpose: { kind: 'redo' }, turns: [], wanted };
  }
  const turnId = target.turnId ?? lastTurnWithChanges(journal, sessionId, target.kind);
  const first = journal.item(sessionId, messageKey(turnId));
  // An undone turn can be redone even after a rewind has removed it from the conversation.
  if (!first || (target.kind === 'undo' && !journal.itemAt(sessionId, first.position))) {
    throw gone();
  }
  const { text, attachments } = first.body.type === 'user' ? first.body : emptyMessage;
  const turns = [{ text, attachments, position: first.position, turnId }];
  const wants = (entry: ChangeEntry): boolean => isCounted(entry) !== !!target.ofOthers;
  const wanted = [{ id: turnId, wants, isFilesOnly: target.ofOthers }];
  return { target: { ...target, turnId }, purpose: { kind: target.kind }, turns, wanted };
}

/**
 * Returns the opening message of the turn that contains position `named`, and of every later turn, newest
 * first. Messages that were steered into that first turn, up to `named`, are appended to its opening message.
 */
export function turnsFrom(journal: Journal, sessionId: string, named: number): SentMessage[] {
  if (journal.itemAt(sessionId, named)?.body.type !== 'user') throw gone();
  const turns: SentMessage[] = [];
  let steered: Message = emptyMessage;
  for (const { position, turnId, body } of journal.newestFirst(sessionId, 0)) {
    if (body.type === 'opening') turns.push({ ...emptyMessage, position, turnId });
    if (body.type !== 'user') continue;
    if (position <= named) steered = joinMessages(body, steered);
    if (body.isSteered) continue;
    turns.push({
      ...(position <= named ? steered : joinMessages(body, emptyMessage)),
      position,
      turnId,
    });
    if (position <= named) return turns;
  }
  throw gone();
}

function lastMessage(journal: Journal, sessionId: string): TranscriptItem {
  const last = journal
    .newestFirst(sessionId, 0)
    .find(({ body }) => body.type === 'user' && !isBlank(body));
  if (!last) throw new Refused('not_found', 'This session has no message to rewind to.');
  return last;
}

function lastTurnWithChanges(journal: Journal, sessionId: string, kind: 'undo' | 'redo'): string {
  const last = (fits: (changes: TurnChanges) => boolean): TranscriptItem | undefined =>
    journal.newestFirst(sessionId, 0).find(({ body }) => body.type === 'changes' && fits(body));
  // A partly undone turn is chosen last. Otherwise the files left unticked would block undoing older turns.
  const card =
    kind === 'redo'
      ? last(({ undone, hasUndone }) => hasUndone ?? undone > 0)
      : (last(
          ({ count, undone, hasUndone, problem, operation }) =>
            !!problem || (count === 0 && !!operation) || (count > 0 && !(hasUndone ?? undone > 0)),
        ) ?? last(({ count, undone }) => undone < count));
  if (!card?.turnId) {
    throw new Refused('not_found', `No turn of this session has changes to ${kind}.`);
  }
  return card.turnId;
}

function gone(): Refused {
  return new Refused('not_found', 'That message is no longer in the conversation.');
}
