import { setImmediate as nextTurn } from 'node:timers/promises';
import { requests } from '#contract/requests';

const never = new Promise(() => undefined);
let lastClientId = 0;

/** The bridge between one window's stores and main, with a hand on each message. */
export class Wire {
  readonly bridge;
  readonly client;
  readonly sent: { name: string; payload }[] = [];
  /** Runs between main's answer and the page's getting it. It may be slow, or never return. */
  beforeReply = async (name: string): Promise<unknown> => name;
  #holds = new Map<string, { side: 'request' | 'reply'; until: Promise<void> }>();
  #heldEvents: unknown[] | null = null;
  #listener;
  #isCut = false;

  constructor(audience, route, draftId) {
    this.client = audience.join(++lastClientId, draftId, (event) => {
      const copy = structuredClone(event);
      if (this.#heldEvents) this.#heldEvents.push(copy);
      else setImmediate(() => this.deliver(copy));
    });

    const call = async (name, payload) => {
      const copy = structuredClone(payload);
      const hold = this.#holds.get(name);
      this.sent.push({ name, payload: copy });
      await (hold?.side === 'request' ? hold.until : nextTurn());
      if (this.#isCut) return never;
      const reply = structuredClone(await route(this.client, name, copy));
      await Promise.all([nextTurn(), hold?.until, this.beforeReply(name)]);
      return this.#isCut ? never : reply;
    };
    this.bridge = {
      ...Object.fromEntries(
        Object.keys(requests).map((name) => [name, (payload) => call(name, payload)]),
      ),
      subscribe: (listener) => (this.#listener = listener),
      // As the preload does. A test marks a file that is on disk with its path.
      attachFile: async ({ file, ...rest }) => {
        const source = file.path
          ? { path: file.path }
          : { bytes: new Uint8Array(await file.arrayBuffer()) };
        return call('attachFile', { ...rest, source });
      },
    };
  }

  /** Holds up the requests of this name that are made until the result is called, or their replies. */
  hold(name: string, side: 'request' | 'reply' = 'reply') {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#holds.set(name, { side, until: promise });
    const letNewOnesPass = () => this.#holds.delete(name);
    return Object.assign(() => (letNewOnesPass(), resolve()), { letNewOnesPass });
  }

  /** Main acts on the next such request, and its reply is lost. */
  loseReplyTo(lost: string) {
    let isLost = false;
    this.beforeReply = async (name) => name === lost && !isLost && ((isLost = true), never);
  }

  /** Keeps events back. The result stops that, and returns them for the test to deliver. */
  holdEvents() {
    const held = (this.#heldEvents = []);
    return () => ((this.#heldEvents = null), held);
  }

  deliver(...events) {
    for (const event of events) if (!this.#isCut) this.#listener?.(event);
  }

  count(name: string) {
    return this.sent.filter((request) => request.name === name).length;
  }

  /** Lets everything that is already on its way arrive. */
  async drained() {
    for (let hop = 0; hop < 6; hop++) await nextTurn();
  }

  cut() {
    this.#isCut = true;
  }
}
