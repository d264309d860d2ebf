import { setTimeout as delay } from 'node:timers/promises';
import type { AgentProcess } from '../agent-process';
import type { AgentActivity } from './agent-activity';
import type { Subagents } from './subagents';

/** An agent can lose a cancel that arrives before its work begins (pi-acp 0.0.34), so it is repeated. */
const cancelEveryMs = 200;
/** How long an agent has to stop its subagents itself, before Holdfast cancels each subagent directly. */
const subagentGraceMs = 50;

/**
 * Keeps an agent stopped, from a Stop until the next prompt. Claude Code (claude-agent-acp 0.117) starts
 * to work again when a background command ends, even if the Stop is what ended the command.
 */
export class Cancellation {
  readonly #lifted = new AbortController();
  readonly #holds: AbortSignal;
  /** The ACP sessions that are being cancelled. Each subagent is a session of its own. */
  readonly #cancelling = new Set<string>();

  constructor(
    private readonly sessionId: string,
    private readonly activity: AgentActivity,
    private readonly subagents: Subagents,
    private readonly process: AgentProcess,
  ) {
    this.#holds = AbortSignal.any([this.#lifted.signal, process.connection.signal]);
    activity.stopInferring();
    this.noteWork();
    setTimeout(() => this.#cancelSubagentsFromNowOn(), subagentGraceMs);
  }

  noteWork(): void {
    void this.#cancelWhile(this.sessionId, () => this.activity.isWorking);
  }

  lift(): void {
    this.#lifted.abort();
  }

  #cancelSubagentsFromNowOn(): void {
    if (this.#holds.aborted) return;
    const cancelAll = (): void => {
      for (const id of this.subagents.working) {
        void this.#cancelWhile(id, () => this.subagents.working.includes(id));
      }
    };
    this.activity.changes.on('change', cancelAll);
    this.#holds.addEventListener('abort', () => this.activity.changes.off('change', cancelAll));
    cancelAll();
  }

  async #cancelWhile(sessionId: string, isWorking: () => boolean): Promise<void> {
    if (this.#cancelling.has(sessionId)) return;
    this.#cancelling.add(sessionId);
    do {
      this.process.cancel(sessionId);
      await delay(cancelEveryMs, null, { ref: false });
    } while (isWorking() && !this.#holds.aborted);
    this.#cancelling.delete(sessionId);
  }
}
