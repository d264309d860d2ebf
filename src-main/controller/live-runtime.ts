import type { BackgroundProcess } from '#contract/session';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { Runtime, SessionPort, Update, WakeUp } from '../runtimes/runtime';

/** The part of a turn that receives a runtime's output and questions. */
export interface Recipient extends Pick<SessionPort, 'emit' | 'ask'> {
  hasTool(toolId: string): boolean;
}

/** A wake-up whose output and requests are held back until it becomes a turn or is cancelled. */
export interface PendingWakeUp extends WakeUp {
  readonly live: LiveRuntime;
}

/**
 * A runtime together with its processes. Output goes only to turns that ran on this runtime, so a runtime
 * that has been replaced cannot write into its successor's turns.
 */
export class LiveRuntime {
  runtime: Runtime | undefined;
  readonly port: SessionPort;
  readonly #unwanted = new AbortController();
  #asker: Recipient | undefined;
  #recent: Recipient[] = [];
  /** Set during a pending wake-up: the deliveries that wait for its turn, in order. */
  #held: (() => void)[] | undefined;

  constructor(
    readonly scope: ProcessScope,
    report: SessionPort['report'],
    onWakeUp: (wakeUp: PendingWakeUp) => void,
  ) {
    this.port = {
      report,
      emit: (update) => this.#deliver(() => this.#recipientOf(update)?.emit(update)),
      ask: (...request) =>
        new Promise((resolve) =>
          this.#deliver(() => resolve(this.#asker?.ask(...request) ?? null)),
        ),
      woke: (wakeUp) => {
        this.#held = [];
        // Processes started from now on belong to the wake-up. This fails only if the host is lost.
        scope.beginTurn().catch(() => undefined);
        const cancel = (): void => {
          wakeUp.cancel();
          this.#release();
        };
        onWakeUp({ ...wakeUp, cancel, live: this });
      },
    };
  }

  get signal(): AbortSignal {
    return this.#unwanted.signal;
  }

  get isUsable(): boolean {
    return !this.signal.aborted && !this.scope.lost.aborted && (this.runtime?.isAlive ?? false);
  }

  /** Routes the runtime's questions to this turn. It may ask, say for a sign-in, before any message. */
  prepareFor(turn: Recipient): void {
    this.#asker = turn;
  }

  dispatch(turn: Recipient): void {
    this.#recent = [turn, ...this.#recent.slice(0, 1)];
    this.#release();
  }

  /** Lists the processes that the runtime's tools have left running. */
  async background(): Promise<BackgroundProcess[]> {
    const processes = await this.scope.background();
    return Promise.all(
      processes.map(async (one) => ({
        ...one,
        output: await this.runtime?.backgroundOutput?.(one.command),
      })),
    );
  }

  /** Ends the agent and its helper processes, but not the processes that its tools left running. */
  async close(): Promise<void> {
    this.#unwanted.abort();
    this.runtime?.close();
    await this.scope.reapHelpers();
  }

  #deliver(delivery: () => void): void {
    if (this.#held) this.#held.push(delivery);
    else delivery();
  }

  #release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const delivery of held) delivery();
  }

  /** Updates name no turn. A tool call's updates go to the turn that began it, others to the latest. */
  #recipientOf(update: Update): Recipient | undefined {
    const isNews = 'toolId' in update && !('opens' in update && update.opens);
    return (isNews && this.#recent.find((turn) => turn.hasTool(update.toolId))) || this.#recent[0];
  }
}
