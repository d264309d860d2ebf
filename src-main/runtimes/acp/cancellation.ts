import { setTimeout as delay } from 'node:timers/promises';
import type { AgentProcess } from './agent-process';
import { cancelEveryMs, type AcpSubagents } from './subagents';

/** How long an agent has to end its subagents by itself, before each gets a cancel of its own. */
const subagentGraceMs = 50;

/** One Stop of an agent. It holds from the user's click until the next prompt. */
export class Cancellation {
  readonly #lifted = new AbortController();
  #isAnswered = false;
  #cancelledAt = -Infinity;

  constructor(
    private readonly sessionId: string,
    private readonly subagents: AcpSubagents,
    private readonly process: AgentProcess,
  ) {
    void this.#cancelUntilAnswered();
    const holds = AbortSignal.any([this.#lifted.signal, process.connection.signal]);
    void delay(subagentGraceMs).then(() => holds.aborted || subagents.keepStopped(holds));
  }

  /** Call it once the prompt is answered. It settles when no subagent works any more. */
  async settle(): Promise<void> {
    this.#isAnswered = true;
    await this.subagents.idle(this.process.connection.signal);
  }

  /** Claude Code takes the end of a background command, even by a Stop, as a reason to go on. */
  noteNewWork(): void {
    if (this.#isAnswered && performance.now() - this.#cancelledAt > cancelEveryMs) {
      this.#cancelledAt = performance.now();
      this.process.cancel(this.sessionId);
    }
  }

  lift(): void {
    this.#lifted.abort();
  }

  async #cancelUntilAnswered(): Promise<void> {
    while (!this.#isAnswered) {
      this.process.cancel(this.sessionId);
      await delay(cancelEveryMs, null, { ref: false });
    }
  }
}
