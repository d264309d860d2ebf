import type { BackgroundProcess } from '#contract/session';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { Runtime, SessionPort, Update } from '../runtimes/runtime';

/** The part of a turn that receives a runtime's output and questions. */
export interface Recipient extends Pick<SessionPort, 'emit' | 'ask'> {
  hasTool(toolId: string): boolean;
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

  /** Routes the runtime's questions to this turn. It may ask, say for a sign-in, before any message. */
  prepareFor(turn: Recipient): void {
    this.#asker = turn;
  }

  dispatch(turn: Recipient): void {
    this.#recent = [turn, ...this.#recent.slice(0, 1)];
  }

  /** Lists the runtime's working subagents and the processes that its tools have left running. */
  async background(): Promise<BackgroundProcess[]> {
    const processes = await this.scope.background();
    const subagents = (this.isUsable && this.runtime?.subagents?.working) || [];
    return [...subagents.map(({ id, title }) => ({ id, pid: null, command: title })), ...processes];
  }

  async stopBackground(id: string, patience: AbortSignal): Promise<void> {
    await this.runtime?.subagents?.stop(id, patience);
    await this.scope.reapBackground(id);
  }

  /** Ends the agent and its helper processes, but not the processes that its tools left running. */
  async close(): Promise<void> {
    this.#unwanted.abort();
    this.runtime?.close();
    await this.scope.reapHelpers();
  }

  /** Updates name no turn. A tool call's updates go to the turn that began it, others to the latest. */
  #recipientOf(update: Update): Recipient | undefined {
    const isNews = 'toolId' in update && !('opens' in update && update.opens);
    return (isNews && this.#recent.find((turn) => turn.hasTool(update.toolId))) || this.#recent[0];
  }
}
