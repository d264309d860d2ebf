import type { Bridge, PagePayload } from '#contract/bridge';
import { messageOf, type Reply } from '#contract/reply';
import type { RequestName, Result } from '#contract/requests';

type Answer<Name extends RequestName> = Promise<Reply<Result<Name>>>;

/** The stores' way to main. Its promises never reject. */
export class Connection {
  constructor(
    private readonly bridge: Bridge,
    /** How long a reply, or a retry after a failure, is waited for. */
    readonly patienceMs = 1000,
  ) {}

  /** For a request that is slow by nature, or must not be made twice. */
  once<Name extends RequestName>(name: Name, payload: PagePayload<Name>): Answer<Name> {
    return this.#send(name, payload).catch((error: unknown) => ({
      ok: false,
      reason: 'internal',
      message: messageOf(error),
    }));
  }

  /** Repeats the very same request until one copy of it is answered, or it is no longer wanted. */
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
        timer = setTimeout(attempt, waitMs, Math.min(waitMs * 2, this.patienceMs * 8));
        this.#send(name, payload).then(
          (reply) => {
            clearTimeout(timer);
            resolve(reply);
          },
          (error: unknown) => console.warn(`No answer to ${name}; it will be repeated.`, error),
        );
      };
      attempt(this.patienceMs);
    });
  }

  async #send<Name extends RequestName>(name: Name, payload: PagePayload<Name>): Answer<Name> {
    const method = this.bridge[name] as (payload: PagePayload<Name>) => Answer<Name>;
    return method(payload);
  }

  /** The wait before a refused write is tried again. */
  pause(): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, this.patienceMs));
  }
}
