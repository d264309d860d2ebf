import type { Bridge, PagePayload } from '#contract/bridge';
import { messageOf, type Reply } from '#contract/reply';
import type { RequestName, Result } from '#contract/requests';
import type { TerminalLink } from '#contract/terminal';

type Answer<Name extends RequestName> = Promise<Reply<Result<Name>>>;

/** Sends the stores' requests to main. Its promises never reject: a failure is a `Refusal`. */
export class Connection {
  constructor(
    private readonly bridge: Bridge,
    /** How long to wait before repeating a request that was unanswered or failed. */
    readonly retryMs = 1000,
  ) {}

  /** Sends without retrying. Use it for a request that is slow or is not safe to repeat. */
  once<Name extends RequestName>(name: Name, payload: PagePayload<Name>): Answer<Name> {
    return this.#send(name, payload).catch((error: unknown) => ({
      ok: false,
      reason: 'internal',
      message: messageOf(error),
    }));
  }

  /** Resends the same request, with backoff, until main answers or `isWanted` returns false. */
  insist<Name extends RequestName>(
    name: Name,
    payload: PagePayload<Name>,
    isWanted = (): boolean => true,
  ): Answer<Name> {
    return new Promise((resolve) => {
      let timer: ReturnType<typeof setTimeout>;
      const attempt = (waitMs: number): void => {
        if (!isWanted()) {
          return resolve({ ok: false, reason: 'conflict', message: 'It was overtaken.' });
        }
        timer = setTimeout(attempt, waitMs, Math.min(waitMs * 2, this.retryMs * 8));
        this.#send(name, payload).then(
          (reply) => {
            clearTimeout(timer);
            resolve(reply);
          },
          (error: unknown) => console.warn(`No answer to ${name}; it will be repeated.`, error),
        );
      };
      attempt(this.retryMs);
    });
  }

  async #send<Name extends RequestName>(name: Name, payload: PagePayload<Name>): Answer<Name> {
    const method = this.bridge[name] as (payload: PagePayload<Name>) => Answer<Name>;
    return method(payload);
  }

  connectTerminal(...given: Parameters<Bridge['connectTerminal']>): TerminalLink {
    return this.bridge.connectTerminal(...given);
  }

  pause(): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, this.retryMs));
  }
}
