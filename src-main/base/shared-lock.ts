/**
 * A read-write lock. `share` does not wait for `alone` calls that are still queued, so a holder of the shared
 * lock can take it again without a deadlock.
 */
export class SharedLock {
  #sharers = 0;
  #alone: Promise<unknown> | undefined;
  readonly #waiting: (() => Promise<unknown>)[] = [];

  get isFree(): boolean {
    return this.#sharers === 0 && !this.#alone;
  }

  async share<Value>(work: () => Promise<Value>): Promise<Value> {
    while (this.#alone) await this.#alone;
    this.#sharers++;
    try {
      return await work();
    } finally {
      this.#sharers--;
      this.#startNext();
    }
  }

  alone<Value>(work: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => Promise.try(work).then(resolve, reject));
      this.#startNext();
    });
  }

  #startNext(): void {
    const next = this.isFree && this.#waiting.shift();
    if (!next) return;
    this.#alone = next().then(() => {
      this.#alone = undefined;
      this.#startNext();
    });
  }
}
