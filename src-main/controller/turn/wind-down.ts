import { setTimeout as delay } from 'node:timers/promises';
import { describeError } from '../../database/storage-failure';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { Outcome } from '../../runtimes/runtime';
import type { RuntimeSlot } from '../runtime-slot';

/** Most agents settle within this, and then one look at the processes is enough. */
const headStartMs = 50;

/** What winding down needs of its turn. */
export interface WindingTurn {
  /** Settles with the runtime's answer, or with the failure to get one ready. */
  readonly work: Promise<Outcome>;
  /** Undefined while the message has not left. */
  readonly scope: ProcessScope | undefined;
  readonly slot: RuntimeSlot;
  warn(text: string): void;
  end(answer: Outcome | null): void;
  /** Gives up on a runtime that is still starting. */
  abandon(): void;
}

/** After the runtime has answered by itself. */
export async function finishTurn(turn: WindingTurn, answer: Outcome): Promise<void> {
  // Nothing else would end the tools of an agent that has died.
  if (answer.kind === 'died') await reapAndReport(turn);
  const problem = turn.scope?.folder.host.loginEnvironment.takeProblem(turn.scope.folder.cwd);
  if (problem) turn.warn(problem);
  turn.end(answer);
  if (answer.kind === 'died' || answer.kind === 'disconnected') await turn.slot.evict();
}

/** After a Stop. The runtime has been told to cancel, and has `watchdogMs` to settle. */
export async function stopTurn(turn: WindingTurn, watchdogMs: number): Promise<void> {
  const watchdog = delay(watchdogMs, null, { ref: false });
  // With nothing sent there is nothing to wait for, though the agent may go on starting.
  if (!turn.scope) turn.end(null);

  const answer = await reapWhileSettling(turn, watchdog);
  // Until it settled, the agent could still start a tool.
  await reapAndReport(turn);
  turn.end(answer);
  if (!answer) await closeHungRuntime(turn);
}

/** An agent that waits for its tool settles only once that has ended. Null if it never did. */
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
  // When it is a candidate that hangs, the runtime that it was to replace stays.
  const isCandidateAtFault = turn.slot.isReplacing;
  turn.abandon();
  await (isCandidateAtFault ? turn.work : turn.slot.evict());
  await reap(turn);
}

async function reapAndReport(turn: WindingTurn): Promise<void> {
  for (const warning of await reap(turn)) turn.warn(warning);
}

/** Ends the turn's processes. Returns what the user should know of any that may be left. */
async function reap({ scope }: WindingTurn): Promise<string[]> {
  try {
    const survivors = (await scope?.reapTurn()) ?? [];
    return survivors.map(({ pid, command }) => `Process ${pid} could not be ended: ${command}`);
  } catch (error) {
    return [`The turn’s processes could not be checked. ${describeError(error)}`];
  }
}
