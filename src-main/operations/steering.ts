import { isDeepStrictEqual } from 'node:util';
import { isBlank } from '#contract/draft';
import type { Admission } from '../controller/dispatch/admission';
import type { SteerHooks } from '../controller/turn/steers';
import type { Turn } from '../controller/turn/turn';
import type { Database } from '../database/database';
import type { Dispatcher } from './dispatcher';
import { type OperationRecord, type OperationStore, type Snapshot } from './operation-store';

export interface SteeringParts {
  readonly database: Database;
  readonly operations: OperationStore;
  readonly dispatcher: Dispatcher;
  readonly admission: Pick<Admission, 'admitSteer' | 'obstacleToSteering' | 'modeOf'>;
}

/**
 * Offers a queued message to the running turn, and moves it to the front of the queue in case the turn never
 * takes it. If the message cannot be steered, it stays where it is and the reason is returned.
 */
export function steer(parts: SteeringParts, record: OperationRecord): string | null {
  const { database, operations, dispatcher } = parts;
  const { id: operationId, sessionId, snapshot } = record;
  const turn = dispatcher.runningTurn(sessionId);
  if (!snapshot || !turn || turn.steers.waitingIds.includes(operationId)) return null;
  const obstacle = obstacleFor(parts, turn, record, snapshot);
  if (obstacle) return obstacle;

  const ahead = turn.steers.waitingIds.map((id) => operations.get(id));
  database.transaction('written', () =>
    operations.putFirst([...ahead, operations.update(record, { notBefore: null })]),
  );
  turn.steers.add({
    operationId,
    message: snapshot,
    prepare: (worker) => parts.admission.admitSteer(sessionId, snapshot, worker),
    hooks: hooksFor(operations, turn, record),
  });
  return null;
}

/** Rejects a permission request. The user's reason is steered into the turn, or failing that is sent next. */
export async function rejectWithReason(
  parts: SteeringParts,
  record: OperationRecord,
  askId: string,
): Promise<void> {
  const { database, operations, dispatcher } = parts;
  const turn = dispatcher.runningTurn(record.sessionId);
  if (steer(parts, record)) database.transaction('written', () => operations.putFirst([record]));
  // An agent that polls for steers does so right after the rejection, so the reason must be ready first.
  await turn?.steers.ready();
  turn?.asks.reject(askId);
}

function obstacleFor(
  { admission }: SteeringParts,
  { worker, request, state }: Turn,
  { editDraftId }: OperationRecord,
  snapshot: Snapshot,
): string | null {
  if (editDraftId) return 'Finish editing the message first.';
  if (isBlank(snapshot)) return 'A turn can be resumed only after the running one has ended.';
  if (state.phase !== 'working') return 'The turn is stopping.';
  const { sessionId, profile } = request;
  const obstacle = worker && admission.obstacleToSteering(sessionId, snapshot, worker);
  if (obstacle) return obstacle;
  const agent = worker?.agentId ?? profile.agent;
  if (snapshot.profile.agent !== agent) {
    return 'This message is for a different agent, so it waits for the next turn.';
  }
  const isSameMode =
    admission.modeOf(sessionId, snapshot.profile) ===
    admission.modeOf(sessionId, { ...profile, agent });
  return isSameMode ? null : 'This message uses another mode, so it waits for the next turn.';
}

function hooksFor(
  operations: OperationStore,
  turn: Turn,
  { id, snapshot }: OperationRecord,
): SteerHooks {
  return {
    dispatching() {
      const record = operations.get(id);
      const isAsSteered =
        record.phase === 'queued' &&
        !record.editDraftId &&
        isDeepStrictEqual(record.snapshot, snapshot);
      if (isAsSteered) {
        const starting = operations.update(record, { phase: 'starting' });
        operations.update(starting, { phase: 'dispatching' });
      }
      return isAsSteered;
    },
    received: () => operations.accept(id),
    declined() {
      const phase = turn.state.stopped.aborted ? 'held' : 'queued';
      operations.update(operations.get(id), { phase });
    },
  };
}
