import type { SessionPort } from '../runtime';

const text =
  'The agent began to work again by itself, as it may when a background command ends. Between turns there is no checkpoint, so it was stopped. Send a message to let it go on.';

/**
 * Keeps an agent's tools inside turns. ACP tells of neither the start nor the end of work that no
 * prompt asked for, so that work could not be given a Stop, permissions or an undo.
 */
export class IdleGuard {
  #state: 'off' | 'watching' | 'told' = 'off';

  constructor(
    private readonly cancel: () => void,
    private readonly port: Pick<SessionPort, 'emit'>,
  ) {}

  /** Call it when a turn has ended by itself. */
  watch(): void {
    this.#state = 'watching';
  }

  lift(): void {
    this.#state = 'off';
  }

  /** A call is announced while the model still writes its arguments, so the cancel usually comes in time. */
  noteToolCall(): void {
    if (this.#state === 'off') return;
    this.cancel();
    if (this.#state === 'watching') this.port.emit({ type: 'notice', severity: 'warning', text });
    this.#state = 'told';
  }
}
