// Ends a turn after its runtime has answered or has been told to stop. Only `Turn.run` calls it.
//
// Invariant: once a message has been sent, a stopped turn ends only after its processes have been reaped. A
// process that survives is reported in the transcript. The agent keeps running for the next message, unless
// it has died or does not answer the Stop in time.
import { setTimeout as delay } from 'node:timers/promises';
import { describeError } from '../../database/storage-failure';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { Outcome } from '../../runtimes/runtime';
import type { RuntimeSlot } from '../runtime-slot';

/** Most agents answer a cancel within this time, and then the processes need to be reaped only once. */
const headStartMs = 50;

export interface WindingTurn {
  /** Resolves with the runtime's answer, or with the error that kept the runtime from starting. */
  readonly work: Promise<Outcome>;
  /** Undefined if the message has not been sent. */
  readonly scope: ProcessScope | undefined;
  readonly slot: RuntimeSlot;
  warn(text: string): void;
  end(answer: Outcome | null): void;
  /** Gives up on a runtime that is still starting. */
  abandon(): void;
}

/** Ends a turn whose runtime finished without being stopped. */
export async function finishTurn(turn: WindingTurn, answer: Outcome): Promise<void> {
  // Nothing else would end the tools of an agent that has died.
  if (answer.kind === 'died') await reapAndReport(turn);
  const problem = turn.scope?.folder.host.loginEnvironment.takeProblem(turn.scope.folder.cwd);
  if (problem) turn.warn(problem);
  turn.end(answer);
  if (answer.kind === 'died' || answer.kind === 'disconnected') await turn.slot.evict();
}

/** Ends a stopped turn. The runtime has already been told to cancel, and has `watchdogMs` to answer. */
export async function stopTurn(turn: WindingTurn, watchdogMs: number): Promise<void> {
  const watchdog = delay(watchdogMs, null, { ref: false });
  // If nothing was sent, the turn ends at once, although the agent may still be starting.
  if (!turn.scope) turn.end(null);

  const answer = await reapWhileSettling(turn, watchdog);
  // Reap after the answer too, because the agent could start another tool until it answered.
  await reapAndReport(turn);
  turn.end(answer);
  if (!answer) await closeHungRuntime(turn);
}

/**
 * Waits for the runtime's answer while ending the turn's processes, because some agents answer only after
 * their tool has exited. Returns null if the watchdog fires first.
 */
async function reapWhileSettling(
  turn: WindingTurn,
  watchdog: Promise<null>,
): Promise<Outcome | null> {
  const quickAnswer = await Promise.race([turn.work, delay(headStartMs, null)]);
  if (quickAnswer) return quickAnswer;
  const [answer] = await Promise.all([Promise.race([turn.work, watchdog]), reap(turn)]);
  return answer;
}

async function closeHungRuntime(turn: WindingTurn): Promise<void> {
  // If the runtime that hangs is a replacement that is still starting, keep the runtime that it was to
  // replace.
  const isCandidateAtFault = turn.slot.isReplacing;
  turn.abandon();
  await (isCandidateAtFault ? turn.work : turn.slot.evict());
  await reap(turn);
}

async function reapAndReport(turn: WindingTurn): Promise<void> {
  for (const warning of await reap(turn)) turn.warn(warning);
}

/** Ends the turn's processes. Returns warnings for the user about any that may still be running. */
async function reap({ scope }: WindingTurn): Promise<string[]> {
  try {
    const survivors = (await scope?.reapTurn()) ?? [];
    return survivors.map(({ pid, command }) => `Process ${pid} could not be ended: ${command}`);
  } catch (error) {
    return [`The turn’s processes could not be checked. ${describeError(error)}`];
  }
}
