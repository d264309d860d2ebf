import { Lane } from './lane';

/**
 * Sends one request at a time. Of the values pushed meanwhile, only the newest for each key is sent.
 * `send` returns null if it has nothing to do, and must not reject.
 */
export class NewestOnly<Value = void> {
  readonly #waiting = new Map<string, Value>();
  readonly #lane = new Lane(() => {
    for (const [key, value] of this.#waiting) {
      this.#waiting.delete(key);
      const request = this.send(value, key);
      if (request) return request;
    }
    return null;
  });

  constructor(private readonly send: (value: Value, key: string) => Promise<unknown> | null) {}

  push(value: Value, key = ''): void {
    this.#waiting.set(key, value);
    this.#lane.wake();
  }

  idle(): Promise<void> {
    return this.#lane.idle();
  }
}
