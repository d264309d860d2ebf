import type { TurnChanges, UndoTarget } from '#contract/changes';
import { emptyMessage, isBlank, joinMessages, type Message } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { TranscriptItem } from '#contract/transcript';
import { isCounted, type Entry } from '../checkpoints/change-sets';
import type { Purpose } from '../checkpoints/unfinished-undos';
import type { Journal } from '../transcript/journal';
import { messageKey } from '../transcript/projection';
import type { Wanted } from './proposal';

export interface SentMessage extends Message {
  readonly position: number;
  readonly turnId: string | null;
}

/** A turn that an undo, a redo or a rewind is about, and with a rewind those after it, newest first. */
export interface Resolved {
  readonly target: TurnTarget;
  readonly purpose: Purpose;
  readonly turns: readonly SentMessage[];
  readonly wanted: readonly Wanted[];
}

export type TurnTarget = Exclude<UndoTarget, { kind: 'apply' }>;

export function resolveTarget(journal: Journal, sessionId: string, target: TurnTarget): Resolved {
  if (target.kind === 'rewind') {
    const { position } =
      target.position === undefined
        ? lastMessage(journal, sessionId)
        : { position: target.position };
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
  // What was undone can be brought back even after its turn was rewound.
  if (!first || (target.kind === 'undo' && !journal.itemAt(sessionId, first.position))) {
    throw gone();
  }
  const { text, attachments } = first.body.type === 'user' ? first.body : emptyMessage;
  const turns = [{ text, attachments, position: first.position, turnId }];
  const wants = (entry: Entry): boolean => isCounted(entry) !== !!target.ofOthers;
  const wanted = [{ id: turnId, wants, isFilesOnly: target.ofOthers }];
  return { target: { ...target, turnId }, purpose: { kind: target.kind }, turns, wanted };
}

/**
 * The opening messages of the turn that holds a message and of all later turns, newest first. To that
 * turn's own are joined the messages that were steered into it, up to the one named.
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
  // A turn with files that the user left unticked comes last, or it would bar the way to older ones.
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
