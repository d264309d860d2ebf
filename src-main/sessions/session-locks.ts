/** One lock for each session, in any spelling of its id. No turn starts while it is held. */
export class SessionLocks {
  readonly #last = new Map<string, Promise<void>>();

  /** Runs work after all that was asked for before it. */
  hold<Value>(sessionId: string, work: () => Value | Promise<Value>): Promise<Value> {
    const key = sessionId.toLowerCase();
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const release = (): void => void (this.#last.get(key) === last && this.#last.delete(key));
    const last = result.then(release, release);
    this.#last.set(key, last);
    return result;
  }

  /** Undefined if the lock is free. */
  released(sessionId: string): Promise<void> | undefined {
    return this.#last.get(sessionId.toLowerCase());
  }
}
