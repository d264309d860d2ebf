/** So much parsing may be done before the page has to draw and take input again. */
const sliceMs = 16;

/** Shares out the page's time, so that no amount of text holds up a key or a Stop. */
class ParsingTime {
  #spentMs = 0;
  #isRenewing = false;
  readonly #waiting = new Set<() => void>();

  get isLeft(): boolean {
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

  /** Runs work in a later slice. Returns a way to call it off. */
  await(work: () => void): () => void {
    this.#waiting.add(work);
    this.#renewSoon();
    return () => void this.#waiting.delete(work);
  }

  #renewSoon(): void {
    if (this.#isRenewing) return;
    this.#isRenewing = true;
    setTimeout(() => this.#renew());
  }

  /** The last to ask goes first, because the end of a transcript is what is in view. */
  #renew(): void {
    [this.#spentMs, this.#isRenewing] = [0, false];
    for (const work of [...this.#waiting].reverse()) {
      if (!this.isLeft) return;
      this.#waiting.delete(work);
      work();
    }
  }
}

export const parsingTime = new ParsingTime();
