// Begins a turn for each origin, and stores what the turn's progress means for the session's queue.
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import type { Failure, Phase } from '#contract/operation';
import { defaultProfile, type ResolvedProfile } from '#contract/profile';
import type { Admission } from '../controller/dispatch/admission';
import { dispatchRequest, type Order, type SenderHooks } from '../controller/dispatch/dispatch';
import type { PendingWakeUp } from '../controller/live-runtime';
import type { TurnRequest } from '../controller/turn/turn-request';
import type { Ending } from '../controller/turn/turn-state';
import { wakeUpRequest } from '../controller/wake-up';
import type { Database } from '../database/database';
import type { TurnOrigin } from '../runtimes/turn-origin';
import type { Catalog } from '../sessions/catalog';
import type { Continuities } from '../sessions/continuities';
import type { TurnKey, Turns } from '../sessions/turns';
import type { SettingsFile } from '../settings/settings-file';
import type { Journal } from '../transcript/journal';
import type { OperationRecord, OperationStore, Snapshot } from './operation-store';
import { resumeAfterLimit } from './resume';
import type { TurnObserver } from './turn-observer';
import type { WorktreeSetUps } from './worktree-set-ups';

export type Remedies = Pick<Order, 'signInMethod' | 'startsAfresh'>;

export interface QueueParts {
  readonly database: Database;
  readonly operations: OperationStore;
  readonly catalog: Catalog;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly settings: SettingsFile;
  readonly admission: Admission;
  readonly continuities: Continuities;
  readonly setUps: WorktreeSetUps;
  readonly afterTurn: (sessionId: string) => void;
  readonly checks: TurnObserver;
}

export function beginMessageTurn(
  parts: QueueParts,
  record: OperationRecord,
  remedies?: Remedies,
): TurnRequest {
  const { database, operations, turns, setUps } = parts;
  const { id, sessionId, snapshot } = record;
  assert(snapshot, 'A message from a newer version of Holdfast must not run.');
  const turn = { sessionId, id: randomUUID(), profile: snapshot.profile };
  const starting = database.transaction('written', () => {
    turns.begin(turn);
    return operations.update(record, { phase: 'starting' });
  });

  const hooks: SenderHooks = {
    // This throws if the user removed the message first, because its revision has then changed.
    dispatching: () => {
      operations.update(starting, { phase: 'dispatching' });
      setUps.noteMessage(sessionId);
    },
    received: () => operations.accept(id),
    ended: (ending) => {
      const now = operations.get(id);
      const isThisAttempt = now.phase === 'dispatching' || now.revision === starting.revision;
      if (isThisAttempt) {
        operations.update(now, { phase: phaseAfter(ending), failure: ending.failure });
      }
      updateQueueAfter(parts, turn, ending, now);
    },
  };
  const origin = originOf(id, snapshot);
  return dispatchRequest(parts, { ...turn, operationId: id, origin, ...remedies, hooks });
}

/** A set-up has no operation. If it ends early, the messages behind it are held. */
export function beginSetUpTurn(parts: QueueParts, sessionId: string, command: string): TurnRequest {
  const { database, operations, turns, setUps } = parts;
  const turn = { sessionId, id: randomUUID() };
  database.transaction('written', () => turns.begin(turn));
  const hooks: SenderHooks = {
    dispatching: () => setUps.noteStarted(sessionId),
    received: () => true,
    ended: ({ outcome, delivery, failure }) => {
      if (outcome === 'completed') setUps.noteSucceeded(sessionId);
      if (!failure) return;
      if (delivery === 'not-sent' || delivery === 'refused') failNext(parts, sessionId, failure);
      operations.holdQueue(sessionId);
    },
  };
  const profile = { ...defaultProfile, permissionMode: 'ask', mcpServers: [] } as const;
  const origin = { kind: 'set-up', command } as const;
  return dispatchRequest(parts, { ...turn, origin, operationId: null, profile, hooks });
}

export function beginWakeUpTurn(
  parts: QueueParts,
  sessionId: string,
  wakeUp: PendingWakeUp,
): TurnRequest {
  const { profile } = parts.catalog.get(sessionId);
  assert(profile, 'An agent can wake up only after it has had a turn.');
  const turn = { sessionId, id: randomUUID(), profile };
  parts.database.transaction('written', () => parts.turns.begin(turn));
  return wakeUpRequest(turn, wakeUp, (ending) => {
    // A turn that never opened has no ending in the transcript, and no message to show its failure.
    if (ending.delivery === 'not-sent' && ending.failure) {
      parts.journal.notice(sessionId, 'error', ending.failure.message);
    }
    updateQueueAfter(parts, turn, ending);
  });
}

function updateQueueAfter(
  parts: QueueParts,
  turn: TurnKey & { readonly profile: ResolvedProfile },
  { failure }: Ending,
  operation?: OperationRecord,
): void {
  const { operations } = parts;
  // Any message still in `dispatching` was steered into this turn and never acknowledged.
  for (const steer of operations.inPhases(['dispatching'], turn.sessionId)) {
    operations.update(steer, { phase: 'unknown' });
  }
  if (!failure) return;
  operations.holdQueue(turn.sessionId, failure.limit ? failure : null);
  if (failure.limit) resumeAfterLimit(parts, turn, failure.limit, operation);
}

/** Shows why a set-up could not start on the next queued message, where the user can press Retry. */
function failNext({ operations, journal }: QueueParts, sessionId: string, failure: Failure): void {
  const [next] = operations.queueOf(sessionId);
  if (next && !next.editDraftId) {
    operations.update(operations.update(next, { phase: 'starting' }), { phase: 'failed', failure });
  } else {
    journal.notice(sessionId, 'error', failure.message);
  }
}

function originOf(operationId: string, { text, attachments, script, fix }: Snapshot): TurnOrigin {
  const message = { text, attachments };
  return script ? { kind: 'git', message, script, operationId } : { kind: 'message', message, fix };
}

function phaseAfter({ delivery, outcome, isOvertaken }: Ending): Phase {
  switch (delivery) {
    case 'not-sent':
      if (isOvertaken) return 'queued';
      return outcome === 'stopped' ? 'held' : 'failed';
    case 'refused':
      return 'failed';
    case 'unknown':
      return 'unknown';
    case 'received':
      return 'accepted';
  }
}
