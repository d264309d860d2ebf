/** The page can draw a burst of this size, then this much each millisecond. No model is that fast. */
const burstCharacters = 1_000_000;
const charactersPerMs = 100;

/** Detects sessions whose output arrives faster than the page can draw it. */
export class FloodGauge {
  /** For each session, the estimated time at which the page will have drawn everything that it was sent. */
  readonly #caughtUpAt = new Map<string, number>();

  /** Counts new output, and returns true if the session's output is now too fast. */
  add(sessionId: string, characters: number): boolean {
    const now = performance.now();
    const burstMs = burstCharacters / charactersPerMs;
    for (const [id, time] of this.#caughtUpAt) if (time < now) this.#caughtUpAt.delete(id);

    const time = (this.#caughtUpAt.get(sessionId) ?? now) + characters / charactersPerMs;
    // Cap the backlog, so that a session recovers within a second of the flood's end, however long the flood
    // was.
    this.#caughtUpAt.set(sessionId, Math.min(time, now + burstMs + 1000));
    return time > now + burstMs;
  }
}
