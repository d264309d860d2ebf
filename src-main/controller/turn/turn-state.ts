import type { Failure } from '#contract/operation';
import type { SessionStatus } from '#contract/session';
import type { TurnOutcome } from '#contract/transcript';
import { lostConnection } from '../../hosts/host';
import type { Outcome } from '../../runtimes/runtime';
import { statusAfter } from '../../sessions/catalog';

/**
 * Why a turn was cut short: the user stopped it, the connection was lost, or Holdfast itself failed. A turn
 * is `overtaken` if its agent wakes up before the turn's message has been sent.
 */
export type StopCause = 'user' | 'overtaken' | 'disconnected' | Failure;

/** What became of the turn's message. */
export type Delivery = 'not-sent' | 'refused' | 'unknown' | 'received';

export interface Ending {
  readonly outcome: TurnOutcome;
  readonly delivery: Delivery;
  readonly failure: Failure | null;
  readonly isOvertaken?: boolean;
}

type Phase =
  | { readonly name: 'working' }
  | { readonly name: 'stopping'; readonly cause: StopCause }
  | { readonly name: 'ended'; readonly outcome: TurnOutcome };

/** A turn's state machine: how far its message got, and whether the turn is working, stopping or ended. */
export class TurnState {
  #phase: Phase = { name: 'working' };
  #delivery: Exclude<Delivery, 'refused'> = 'not-sent';
  /** True if the agent may be working on something besides this turn's message. Output is then no receipt. */
  hasOtherOutput = false;
  readonly #stopped = new AbortController();

  get phase(): Phase['name'] {
    return this.#phase.name;
  }

  get hasEnded(): boolean {
    return this.#phase.name === 'ended';
  }

  get delivery(): Delivery {
    return this.#delivery;
  }

  get stopped(): AbortSignal {
    return this.#stopped.signal;
  }

  status(isWaiting: boolean): SessionStatus {
    if (this.#phase.name === 'ended') return statusAfter(this.#phase.outcome);
    if (this.#phase.name === 'stopping') return 'stopping';
    if (isWaiting) return 'waiting';
    return this.#delivery === 'not-sent' ? 'starting' : 'running';
  }

  markDispatched(): void {
    this.#delivery = 'unknown';
  }

  markReceived(): void {
    this.#delivery = 'received';
  }

  /** Returns false if the turn is already stopping or has ended. The first cause is the one that is kept. */
  stop(cause: StopCause): boolean {
    if (this.#phase.name !== 'working') return false;
    this.#phase = { name: 'stopping', cause };
    this.#stopped.abort();
    return true;
  }

  /** Returns null if the turn has already ended. `answer` is null if the runtime never answered. */
  end(answer: Outcome | null): Ending | null {
    const phase = this.#phase;
    if (phase.name === 'ended') return null;
    const ending =
      phase.name === 'stopping'
        ? { ...endingByCause(phase.cause), delivery: this.#delivery }
        : endingByAnswer(answer, this.#delivery, this.hasOtherOutput);
    this.#phase = { name: 'ended', outcome: ending.outcome };
    return ending;
  }
}

/** A stopped turn ignores the runtime's answer: agents meet a cancel with success, an error or silence. */
function endingByCause(cause: StopCause): Omit<Ending, 'delivery'> {
  if (cause === 'user') return { outcome: 'stopped', failure: null };
  if (cause === 'overtaken') return { outcome: 'stopped', failure: null, isOvertaken: true };
  if (cause !== 'disconnected') return { outcome: 'failed', failure: cause };
  return { outcome: 'interrupted', failure: { message: lostConnection } };
}

function endingByAnswer(answer: Outcome | null, delivery: Delivery, mayHaveRun: boolean): Ending {
  if (!answer || answer.kind === 'completed') {
    return { outcome: 'completed', delivery, failure: null };
  }
  const { kind, ...failure } = answer;
  return {
    outcome: kind === 'disconnected' ? 'interrupted' : 'failed',
    // An error before any output means that the runtime did not run the message.
    delivery: kind === 'error' && delivery === 'unknown' && !mayHaveRun ? 'refused' : delivery,
    failure,
  };
}
