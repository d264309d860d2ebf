import { isDeepStrictEqual } from 'node:util';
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
 * Has a queued message enter the running turn as soon as that can take it. If it never can, the message
 * is first in the queue. Returns why it was left where it is, if it was.
 */
export function steer(parts: SteeringParts, record: OperationRecord): string | null {
  const { database, operations, dispatcher } = parts;
  const { id: operationId, sessionId, snapshot } = record;
  const turn = dispatcher.runningTurn(sessionId);
  if (!snapshot || !turn || turn.steers.waitingIds.includes(operationId)) return null;
  const obstacle = obstacleFor(parts, turn, record, snapshot);
  if (obstacle) return obstacle;

  const ahead = turn.steers.waitingIds.map((id) => operations.get(id));
  database.transaction('written', () => operations.putFirst([...ahead, record]));
  turn.steers.add({
    operationId,
    message: snapshot,
    prepare: (worker) => parts.admission.admitSteer(sessionId, snapshot, worker),
    hooks: hooksFor(operations, turn, record),
  });
  return null;
}

/** The reason enters the turn where it can, and is the next message where it cannot. */
export async function rejectWithReason(
  parts: SteeringParts,
  record: OperationRecord,
  askId: string,
): Promise<void> {
  const { database, operations, dispatcher } = parts;
  const turn = dispatcher.runningTurn(record.sessionId);
  if (steer(parts, record)) database.transaction('written', () => operations.putFirst([record]));
  // An agent that pulls would miss a reason that is not ready when it hears of the rejection.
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
  if (state.phase !== 'working') return 'The turn is stopping.';
  const { sessionId, profile } = request;
  const obstacle = worker && admission.obstacleToSteering(sessionId, snapshot, worker);
  if (obstacle) return obstacle;
  const agent = worker?.agentId ?? profile.agent;
  if (snapshot.profile.agent !== agent) return 'It is meant for another agent.';
  const isSameMode =
    admission.modeOf(sessionId, snapshot.profile) ===
    admission.modeOf(sessionId, { ...profile, agent });
  return isSameMode ? null : 'It is meant for another mode, which begins with a turn.';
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
        const starting = operations.update(record, { phase: 'starting', failure: null });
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
