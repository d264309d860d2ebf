import type { Failure } from '#contract/operation';
import type { SessionStatus } from '#contract/session';
import type { TurnOutcome } from '#contract/transcript';
import { lostConnection } from '../../hosts/host';
import type { Outcome } from '../../runtimes/runtime';
import { statusAfter } from '../../sessions/catalog';

/** Why a turn was cut short: by the user, by a lost connection, or by a failure of Holdfast's own. */
export type StopCause = 'user' | 'disconnected' | Failure;

/** What became of the turn's message. */
export type Delivery = 'not-sent' | 'refused' | 'unknown' | 'received';

export interface Ending {
  readonly outcome: TurnOutcome;
  readonly delivery: Delivery;
  readonly failure: Failure | null;
}

type Phase =
  | { readonly name: 'working' }
  | { readonly name: 'stopping'; readonly cause: StopCause }
  | { readonly name: 'ended'; readonly outcome: TurnOutcome };

/** How a running turn stands: how far its message got, and whether it works, stops or has ended. */
export class TurnState {
  #phase: Phase = { name: 'working' };
  #delivery: Exclude<Delivery, 'refused'> = 'not-sent';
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

  /** Aborts when the turn is cut short, for whichever cause. */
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

  /** The first cause stands. False if there was one already, or the turn has ended. */
  stop(cause: StopCause): boolean {
    if (this.#phase.name !== 'working') return false;
    this.#phase = { name: 'stopping', cause };
    this.#stopped.abort();
    return true;
  }

  /** A turn ends once. Null if it already has. `answer` is null if the runtime gave none. */
  end(answer: Outcome | null): Ending | null {
    const phase = this.#phase;
    if (phase.name === 'ended') return null;
    const ending =
      phase.name === 'stopping'
        ? { ...endingByCause(phase.cause), delivery: this.#delivery }
        : endingByAnswer(answer, this.#delivery);
    this.#phase = { name: 'ended', outcome: ending.outcome };
    return ending;
  }
}

/** The runtime's answer plays no part: agents meet a cancel with success, an error or silence. */
function endingByCause(cause: StopCause): Omit<Ending, 'delivery'> {
  if (cause === 'user') return { outcome: 'stopped', failure: null };
  if (cause !== 'disconnected') return { outcome: 'failed', failure: cause };
  return { outcome: 'interrupted', failure: { message: lostConnection } };
}

function endingByAnswer(answer: Outcome | null, delivery: Delivery): Ending {
  if (!answer || answer.kind === 'completed') {
    return { outcome: 'completed', delivery, failure: null };
  }
  const { kind, ...failure } = answer;
  return {
    outcome: kind === 'disconnected' ? 'interrupted' : 'failed',
    // An error before any output is the runtime's word that the message did not run.
    delivery: kind === 'error' && delivery === 'unknown' ? 'refused' : delivery,
    failure,
  };
}
