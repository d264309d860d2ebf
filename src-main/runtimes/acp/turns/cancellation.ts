import { setTimeout as delay } from 'node:timers/promises';
import type { AgentProcess } from '../agent-process';
import { cancelEveryMs, type AcpSubagents } from './subagents';

/** How long an agent has to stop its subagents itself, before Holdfast cancels each subagent directly. */
const subagentGraceMs = 50;

/** Keeps an agent stopped, from the user's click on Stop until the next prompt. */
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

  /** Call this once the prompt has been answered. Resolves when no subagent is working. */
  async settle(): Promise<void> {
    this.#isAnswered = true;
    await this.subagents.idle(this.process.connection.signal);
  }

  /**
   * Cancels work that starts after the Stop. Claude Code (claude-agent-acp 0.101) resumes when a background
   * command ends, even if the Stop is what ended the command.
   */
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
