// Sends a message, or a command of Holdfast's, as the first step of a turn.
//
// Invariant: the `dispatching` phase is synced to disk before the first byte leaves. After a crash,
// a message in that phase is shown as unknown and is never sent again without the user.
import type { RuntimeOptions } from '../../runtimes/runtime';
import type { Continuities, Continuity } from '../../sessions/continuities';
import type { Admission, Admitted } from './admission';
import type { TurnRequest } from '../turn/turn-request';
import type { Ending } from '../turn/turn-state';

/** The sender's writes inside a turn's transactions. If a hook throws, that transaction is rolled back. */
export interface SenderHooks {
  dispatching(): void;
  /** Returns false if the user has dismissed the message meanwhile. */
  received(): boolean;
  ended(ending: Ending): void;
}

/** A message or command that the queue wants to run as a turn. */
export interface Order extends RuntimeOptions, Omit<TurnRequest, 'prepare' | 'hooks'> {
  readonly hooks: SenderHooks;
}

/** Builds a turn that prepares an order, sends it, and records what the agent has been told. */
export function dispatchRequest(
  { admission, continuities }: { admission: Admission; continuities: Continuities },
  order: Order,
): TurnRequest {
  const { sessionId, hooks } = order;
  let admitted: Admitted | undefined;
  /** The agent's continuity record before and after it receives this prompt. */
  let memory: { readonly before: Continuity; readonly after: Continuity } | undefined;

  return {
    ...order,
    async prepare(turn) {
      const profile = { ...order.profile, permissionMode: turn.permissionMode };
      const { live, runtime, agentId, prompt } = (admitted = await admission.admit(
        { ...order, profile },
        turn,
      ));
      return { live, runtime, agentId, run: (control) => runtime.run(prompt, control) };
    },
    hooks: {
      opened(position, before) {
        hooks.dispatching();
        if (before && admitted?.catchesUp) {
          memory = { before, after: { ...before, seen: position } };
        }
        // An agent in another process may have the briefing even without a receipt, and must not get it twice.
        if (memory && !admitted?.runtime.isInProcess) continuities.set(sessionId, memory.after);
      },
      received() {
        if (memory && admitted?.runtime.isInProcess) continuities.set(sessionId, memory.after);
        return hooks.received();
      },
      ended(ending) {
        if (memory && ending.delivery === 'refused') continuities.set(sessionId, memory.before);
        hooks.ended(ending);
      },
    },
  };
}
