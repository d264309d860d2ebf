/** A page can draw this much at once, and then this much each millisecond. No model is as fast. */
const burstCharacters = 1_000_000;
const charactersPerMs = 100;

/** Tells which sessions are growing faster than a page can follow. */
export class FloodGauge {
  /** By session: when a page will have drawn all that it was sent. */
  readonly #caughtUpAt = new Map<string, number>();

  /** Counts new output, and says whether that session is now flooding. */
  add(sessionId: string, characters: number): boolean {
    const now = performance.now();
    const burstMs = burstCharacters / charactersPerMs;
    for (const [id, time] of this.#caughtUpAt) if (time < now) this.#caughtUpAt.delete(id);

    const time = (this.#caughtUpAt.get(sessionId) ?? now) + characters / charactersPerMs;
    // The cap lets a session out soon after its flood, however long that was.
    this.#caughtUpAt.set(sessionId, Math.min(time, now + burstMs + 1000));
    return time > now + burstMs;
  }
}
