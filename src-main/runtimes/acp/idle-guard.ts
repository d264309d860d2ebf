import type { SessionPort } from '../runtime';

const text =
  'The agent began to work again by itself, as it may when a background command ends. Between turns there is no checkpoint, so it was stopped. Send a message to let it go on.';

/**
 * Cancels an agent that calls a tool between turns. ACP does not report when unprompted work starts or ends,
 * so Holdfast could offer no Stop, permissions or undo for that work.
 */
export class IdleGuard {
  #state: 'off' | 'watching' | 'told' = 'off';

  constructor(
    private readonly cancel: () => void,
    private readonly port: Pick<SessionPort, 'emit'>,
  ) {}

  /** Call this when a turn has ended without a Stop. */
  watch(): void {
    this.#state = 'watching';
  }

  lift(): void {
    this.#state = 'off';
  }

  /** Agents announce a call before its arguments are complete, so the cancel usually arrives in time. */
  noteToolCall(): void {
    if (this.#state === 'off') return;
    this.cancel();
    if (this.#state === 'watching') this.port.emit({ type: 'notice', severity: 'warning', text });
    this.#state = 'told';
  }
}
