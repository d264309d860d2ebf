import { randomUUID } from 'node:crypto';
import { isBlank } from '#contract/draft';
import type { Operation, Phase } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { OperationAction } from '#contract/shapes';
import { outdated, viewOf, type OperationRecord, type Snapshot } from './operation-store';
import { removeResume } from './resume';
import { checkSendable, snapshotOf, type SenderParts } from './sender';
import { steer } from './steering';

const waiting: readonly Phase[] = ['queued', 'held'];

/** The phases in which the user can take each action. */
const possibleIn: Record<OperationAction['kind'], readonly Phase[]> = {
  continue: ['held'],
  retry: ['failed'],
  remove: [...waiting, 'starting', 'failed'],
  undo: ['cancelled'],
  dismiss: ['unknown'],
  'send-again': ['unknown'],
  'send-now': waiting,
  steer: waiting,
  edit: waiting,
  'save-edit': waiting,
  'cancel-edit': waiting,
  'move-up': waiting,
  'move-down': waiting,
};

/** Applies the user's action to a message, unless the message has changed since the user saw it. */
export function changeOperation(
  parts: SenderParts,
  request: Payload<'changeOperation'>,
): Operation {
  const { database, operations, dispatcher } = parts;
  const { operationId, revision, action } = request;
  const record = operations.get(operationId);
  const { snapshot, sessionId } = record;
  if (!snapshot) {
    throw new Refused(
      'invalid',
      'A newer version of Holdfast wrote that message. Update Holdfast to send or change it.',
    );
  }

  // If the message has already been sent, Remove stops its turn instead.
  const turn = action.kind === 'remove' ? dispatcher.turnOf(record) : undefined;
  if (turn && record.phase !== 'starting') {
    dispatcher.stop(sessionId, turn.id);
    return viewOf(record);
  }
  const isCurrent = record.revision === revision || turn !== undefined;
  if (!isCurrent || !possibleIn[action.kind].includes(record.phase)) throw outdated();

  database.transaction('synced', () => apply(parts, record, snapshot, action));
  if (action.kind !== 'steer') dispatcher.runningTurn(sessionId)?.steers.remove(operationId);
  turn?.abandon();
  dispatcher.advance(sessionId);
  return viewOf(operations.get(operationId));
}

function apply(
  parts: SenderParts,
  record: OperationRecord,
  snapshot: Snapshot,
  action: OperationAction,
): unknown {
  const { database, operations, dispatcher, drafts, catalog } = parts;
  const { sessionId, editDraftId } = record;
  const queue = operations.inPhases(waiting, sessionId);

  switch (action.kind) {
    case 'continue':
      return operations.update(record, { phase: 'queued' });
    case 'retry': {
      const { signInMethod, startsAfresh, profile } = action;
      dispatcher.remedyNextAttempt(record.id, { signInMethod, startsAfresh });
      return operations.update(record, {
        phase: 'queued',
        snapshot: snapshotOf(parts, sessionId, snapshot, profile),
      });
    }
    case 'remove':
      if (isBlank(snapshot)) return removeResume(operations, record);
      return operations.update(record, { phase: 'cancelled' });
    case 'undo':
      return operations.update(record, { phase: 'held' });
    case 'dismiss':
      return operations.update(record, { phase: 'dismissed' });
    case 'send-again':
      operations.update(record, { phase: 'dismissed' });
      return operations.enqueue(randomUUID(), sessionId, snapshot, null);

    case 'send-now': {
      if (editDraftId) throw new Refused('invalid', 'Finish editing the message first.');
      operations.putFirst([operations.update(record, { notBefore: null })]);
      const turn = dispatcher.runningTurn(sessionId);
      return turn && database.afterCommit(() => dispatcher.stop(sessionId, turn.id, record.id));
    }
    case 'steer': {
      const obstacle = steer(parts, record);
      if (obstacle) throw new Refused('invalid', obstacle);
      return;
    }
    case 'move-up':
    case 'move-down': {
      const index = queue.findIndex(({ id }) => id === record.id);
      const neighbour = queue[index + (action.kind === 'move-up' ? -1 : 1)];
      if (!neighbour?.snapshot) return;
      operations.update(neighbour, { position: record.position });
      return operations.update(record, { position: neighbour.position });
    }

    case 'edit': {
      // A commit's text only describes its script. Run as an edited command, it would commit whatever is on
      // disk.
      if (snapshot.script?.files) {
        throw new Refused(
          'invalid',
          'A commit cannot be edited. Remove it, and choose Commit again: your message is kept.',
        );
      }
      const owner = { workspaceId: catalog.get(sessionId).workspaceId, sessionId };
      const { profile, ...message } = snapshot;
      return operations.update(record, {
        editDraftId: editDraftId ?? drafts.createForEdit(owner, message, profile),
      });
    }
    case 'save-edit':
    case 'cancel-edit': {
      if (!editDraftId) throw outdated();
      const { content, conflicts } = drafts.get(editDraftId);
      if (conflicts.length > 0) {
        throw new Refused('conflict', 'Choose between the two versions first.');
      }
      drafts.consume(editDraftId, sessionId);
      if (action.kind === 'cancel-edit') return operations.update(record, { editDraftId: null });

      if (isBlank(content)) {
        throw new Refused('invalid', 'The message is empty. Remove it instead.');
      }
      checkSendable(content);
      const { text, attachments } = content;
      const { script, fix }: Partial<Snapshot> = text === snapshot.text ? snapshot : {};
      const edited = { ...snapshot, text, attachments, script, fix };
      return operations.update(record, { editDraftId: null, snapshot: edited });
    }
  }
}
