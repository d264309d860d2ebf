import type { BackgroundProcess } from '#contract/session';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { Runtime, SessionPort, Update } from '../runtimes/runtime';

/** A turn, as its runtime sees it. */
export interface Recipient extends Pick<SessionPort, 'emit' | 'ask'> {
  hasTool(toolId: string): boolean;
}

/**
 * One runtime with its processes. It delivers only to the turns that ran on it, so a runtime that
 * was replaced cannot write into its successor's.
 */
export class LiveRuntime {
  runtime: Runtime | undefined;
  readonly port: SessionPort;
  readonly #unwanted = new AbortController();
  #asker: Recipient | undefined;
  #recent: Recipient[] = [];

  constructor(
    readonly scope: ProcessScope,
    facts: Pick<SessionPort, 'report' | 'subagentsChanged'>,
  ) {
    this.port = {
      emit: (update) => this.#recipientOf(update)?.emit(update),
      ...facts,
      ask: (...request) => this.#asker?.ask(...request) ?? Promise.resolve(null),
    };
  }

  get signal(): AbortSignal {
    return this.#unwanted.signal;
  }

  get isUsable(): boolean {
    return !this.signal.aborted && !this.scope.lost.aborted && (this.runtime?.isAlive ?? false);
  }

  /** A runtime can have a question, such as for signing in, before it has a message. */
  prepareFor(turn: Recipient): void {
    this.#asker = turn;
  }

  dispatch(turn: Recipient): void {
    this.#recent = [turn, ...this.#recent.slice(0, 1)];
  }

  /** What its tools have left running, and its subagents that are at work. */
  async background(): Promise<BackgroundProcess[]> {
    const processes = await this.scope.background();
    const subagents = (this.isUsable && this.runtime?.subagents?.working) || [];
    return [...subagents.map(({ id, title }) => ({ id, pid: null, command: title })), ...processes];
  }

  async stopBackground(id: string, patience: AbortSignal): Promise<void> {
    await this.runtime?.subagents?.stop(id, patience);
    await this.scope.reapBackground(id);
  }

  /** Ends the agent and its helpers. What its tools left running stays. */
  async close(): Promise<void> {
    this.#unwanted.abort();
    this.runtime?.close();
    await this.scope.reapHelpers();
  }

  /** Updates name no turn, but news of a tool belongs to the turn that began it. */
  #recipientOf(update: Update): Recipient | undefined {
    const isNews = 'toolId' in update && !('opens' in update && update.opens);
    return (isNews && this.#recent.find((turn) => turn.hasTool(update.toolId))) || this.#recent[0];
  }
}
