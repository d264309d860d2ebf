export class KeyedLocks {
  readonly #last = new Map<string, Promise<void>>();

  hold<Value>(key: string, work: () => Value | Promise<Value>): Promise<Value> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const release = (): void => void (this.#last.get(key) === last && this.#last.delete(key));
    const last = result.then(release, release);
    this.#last.set(key, last);
    return result;
  }

  isHeld(key: string): boolean {
    return this.released(key) !== undefined;
  }

  /** Resolves when the work queued so far has finished. Returns undefined if the lock is free. */
  released(key: string): Promise<void> | undefined {
    return this.#last.get(key);
  }
}
