import { randomUUID } from 'node:crypto';
import type { Message } from '#contract/draft';
import type { Database } from '../../database/database';
import type { Prompt, Steer } from '../../runtimes/runtime';
import type { TurnRecord } from './turn-record';
import type { Worker } from './turn-request';
import type { TurnState } from './turn-state';

/** The sender's share of a steer's transactions. */
export interface SteerHooks {
  /** False if the message is no longer queued as it was. */
  dispatching(): boolean;
  /** False if the user has dismissed the message meanwhile. */
  received(): boolean;
  declined(): void;
}

export interface SteerRequest {
  readonly operationId: string;
  readonly message: Message;
  /** Reads the attachments. Null if this runtime cannot take the message. */
  prepare(worker: Worker): Promise<Prompt | null>;
  readonly hooks: SteerHooks;
}

/** What steering needs of its turn. */
interface SteeredTurn {
  readonly state: TurnState;
  readonly record: TurnRecord;
  /** Resolves once the turn's work has begun. */
  readonly worker: Promise<Worker>;
  flush(): void;
  changed(): void;
  cannotRecord(error: unknown): void;
}

interface Waiting extends SteerRequest {
  prompt?: Prompt;
}

/** The queued messages that wait to enter one turn, in order. Until one is taken, it stays queued. */
export class Steers {
  #waiting: Waiting[] = [];
  #preparing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly turn: SteeredTurn,
  ) {}

  get waitingIds(): string[] {
    return this.turn.state.phase === 'working'
      ? this.#waiting.map(({ operationId }) => operationId)
      : [];
  }

  add(request: SteerRequest): void {
    this.#preparing = Promise.all([this.#preparing, this.#prepare(request)]);
  }

  /** Settles when each message so far can be taken, or is known to stay in the queue. */
  async ready(): Promise<void> {
    await this.#preparing;
  }

  remove(operationId: string): void {
    this.#waiting = this.#waiting.filter((waiting) => waiting.operationId !== operationId);
    this.turn.changed();
  }

  take(): Steer | undefined {
    const { state, record } = this.turn;
    const [next] = this.#waiting;
    if (!next?.prompt || state.phase !== 'working') return undefined;
    this.#waiting.shift();
    const { prompt, hooks, message } = next;
    const steerId = randomUUID();

    this.turn.flush();
    const hasLeft = this.#commit(() => {
      if (!hooks.dispatching()) return false;
      record.append([
        { type: 'message', steerId, text: message.text, attachments: message.attachments },
      ]);
      return true;
    });
    if (!hasLeft) return this.take();

    const received: Steer['received'] = (...records) =>
      void this.#commit(() => {
        // Only a turn that has its own message can take another.
        record.remember(records);
        if (hooks.received()) record.append([{ type: 'receipt', steerId }]);
      });
    const declined = (): void => {
      if (state.hasEnded) return;
      this.#commit(() => {
        hooks.declined();
        record.append([{ type: 'withdrawal', steerId }]);
      });
    };
    return { prompt, received, declined };
  }

  async #prepare(request: SteerRequest): Promise<void> {
    const waiting: Waiting = { ...request };
    this.#waiting.push(waiting);
    this.turn.changed();
    // Its own turn meets the same failure, and shows it to the user.
    const prompt = await this.turn.worker
      .then((worker) => request.prepare(worker))
      .catch(() => null);
    if (prompt) waiting.prompt = prompt;
    else this.#waiting = this.#waiting.filter((other) => other !== waiting);
    this.turn.changed();
  }

  #commit<Value>(work: () => Value): Value | undefined {
    try {
      return this.database.transaction('synced', work);
    } catch (error) {
      this.turn.cannotRecord(error);
      return undefined;
    } finally {
      // Later, because a change wakes the runtime, which may be in the middle of taking this one.
      queueMicrotask(() => this.turn.changed());
    }
  }
}
