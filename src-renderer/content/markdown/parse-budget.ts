/** How long parsing may run before the page must get a chance to draw and handle input. */
const sliceMs = 16;

/** Splits parsing into time slices, so that no amount of text delays typing or Stop. */
class ParseBudget {
  #spentMs = 0;
  #isRenewing = false;
  readonly #waiting = new Set<() => void>();

  get hasTimeLeft(): boolean {
    return this.#spentMs < sliceMs;
  }

  spend<Value>(work: () => Value): Value {
    const startedAt = performance.now();
    try {
      return work();
    } finally {
      this.#spentMs += performance.now() - startedAt;
      this.#renewSoon();
    }
  }

  /** Runs work in a later slice. Returns a function that cancels the work. */
  defer(work: () => void): () => void {
    this.#waiting.add(work);
    this.#renewSoon();
    return () => void this.#waiting.delete(work);
  }

  #renewSoon(): void {
    if (this.#isRenewing) return;
    this.#isRenewing = true;
    setTimeout(() => this.#renew());
  }

  /** The newest work runs first, because the end of the transcript is usually in view. */
  #renew(): void {
    [this.#spentMs, this.#isRenewing] = [0, false];
    for (const work of [...this.#waiting].reverse()) {
      if (!this.hasTimeLeft) return;
      this.#waiting.delete(work);
      work();
    }
  }
}

export const parseBudget = new ParseBudget();
