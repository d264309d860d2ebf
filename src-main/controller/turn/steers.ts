import { randomUUID } from 'node:crypto';
import type { Message } from '#contract/draft';
import type { Database } from '../../database/database';
import type { Prompt, Steer } from '../../runtimes/runtime';
import type { TurnRecord } from './turn-record';
import type { Worker } from './turn-request';
import type { TurnState } from './turn-state';

/** The sender's writes inside the transactions that record a steered message. */
export interface SteerHooks {
  /** Returns false if the message has been edited or has left the queue meanwhile. */
  dispatching(): boolean;
  /** Returns false if the user has dismissed the message meanwhile. */
  received(): boolean;
  declined(): void;
}

export interface SteerRequest {
  readonly operationId: string;
  readonly message: Message;
  /** Reads the attachments and builds the prompt. Returns null if this runtime cannot take the message. */
  prepare(worker: Worker): Promise<Prompt | null>;
  readonly hooks: SteerHooks;
}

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
  isReadAfterTools?: boolean;
}

/** The messages waiting to be steered into a turn. Each stays queued until the runtime takes it. */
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

  /** Resolves when every message added so far is either ready to be taken or known to stay in the queue. */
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
    const { prompt, hooks, message, isReadAfterTools } = next;
    const { text, attachments } = message;
    const steerId = randomUUID();

    this.turn.flush();
    const hasLeft = this.#commit(() => {
      if (!hooks.dispatching()) return false;
      record.append([{ type: 'message', steerId, text, attachments, isReadAfterTools }]);
      return true;
    });
    if (!hasLeft) return this.take();

    const received: Steer['received'] = (...records) =>
      void this.#commit(() => {
        // This also stores the turn's own receipt: a runtime that takes a steer must have the turn's first
        // message.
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
    // On an error the message stays queued. Its own turn will hit the same error and show it to the user.
    const prompt = await this.turn.worker
      .then((worker) => {
        waiting.isReadAfterTools = worker.runtime.steering?.isReadAfterTools;
        return request.prepare(worker);
      })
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
      // Deferred, because `changed` wakes the runtime, which may still be in the middle of taking this
      // message.
      queueMicrotask(() => this.turn.changed());
    }
  }
}
