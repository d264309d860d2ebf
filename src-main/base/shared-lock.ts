/**
 * A lock that many can share, or one can have alone. Sharers never wait for a request that has not
 * got the lock yet, so a sharer may safely take it a second time.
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
