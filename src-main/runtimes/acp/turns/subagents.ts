import { EventEmitter, once } from 'node:events';
import type * as acp from '@agentclientprotocol/sdk';
import type { Subagents } from '../../runtime';

/** An agent can lose a cancel that arrives before its work begins (pi-acp 0.0.34), so it is repeated. */
export const cancelEveryMs = 200;

/** Tracks an agent's working subagents. Each is an ACP session that must be cancelled separately. */
export class AcpSubagents implements Subagents {
  readonly #known = new Map<string, { title: string; isWorking: boolean }>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly cancel: (sessionId: string) => void,
    private readonly onChange: () => void,
  ) {}

  get working(): Subagents['working'] {
    return [...this.#known].flatMap(([id, { title, isWorking }]) =>
      isWorking ? { id, title } : [],
    );
  }

  note({ sessionId, title, description, state }: acp.SubagentUpdate): void {
    const known = this.#known.get(sessionId);
    const name = title ?? description;
    const isWorking = state
      ? ['running', 'requires_action'].includes(state.state)
      : (known?.isWorking ?? false);
    this.#known.set(sessionId, {
      title: name ? `Subagent: ${name.slice(0, 500)}` : (known?.title ?? 'Subagent'),
      isWorking,
    });
    if (isWorking === (known?.isWorking ?? false)) return;
    this.#changes.emit('change');
    this.onChange();
  }

  async stop(id: string, patience: AbortSignal): Promise<void> {
    if (!this.#known.get(id)?.isWorking) return;
    this.cancel(id);
    const repeating = setInterval(this.cancel, cancelEveryMs, id);
    while (this.#known.get(id)?.isWorking && !patience.aborted) await this.#nextChange(patience);
    clearInterval(repeating);
  }

  /** Stops every subagent that is working now or starts later, until `until` aborts. */
  keepStopped(until: AbortSignal): void {
    const stopping = new Set<string>();
    const stopAll = (): void => {
      for (const { id } of this.working.filter((one) => !stopping.has(one.id))) {
        stopping.add(id);
        void this.stop(id, until).then(() => stopping.delete(id));
      }
    };
    this.#changes.on('change', stopAll);
    until.addEventListener('abort', () => this.#changes.off('change', stopAll));
    stopAll();
  }

  async idle(patience: AbortSignal): Promise<void> {
    while (this.working.length > 0 && !patience.aborted) await this.#nextChange(patience);
  }

  /** Resolves at the next change, or when the signal aborts. */
  #nextChange(signal: AbortSignal): Promise<unknown> {
    return once(this.#changes, 'change', { signal }).catch(() => undefined);
  }
}
