import assert from 'node:assert';
import type { PendingWakeUp } from './live-runtime';
import type { TurnRequest } from './turn/turn-request';
import type { Ending } from './turn/turn-state';

/** Builds the turn for work that an agent has already begun. Nothing in it waits, because the agent does not. */
export function wakeUpRequest(
  turn: Pick<TurnRequest, 'sessionId' | 'id' | 'profile'>,
  wakeUp: PendingWakeUp,
  ended: (ending: Ending) => void,
): TurnRequest {
  const { live, cause } = wakeUp;
  const { runtime, scope } = live;
  const agentId = turn.profile.agent;
  assert(runtime, 'Only a runtime that has started can wake up.');
  return {
    ...turn,
    origin: { kind: 'agent', cause },
    operationId: null,
    neverBegan: wakeUp.cancel,
    prepare({ watch, recipient }) {
      watch.openWhileRunning(scope.folder, agentId);
      live.prepareFor(recipient);
      return Promise.resolve({ live, runtime, agentId, run: wakeUp.run });
    },
    hooks: {
      opened: () => undefined,
      received: () => false,
      ended,
    },
  };
}
