const leastGapMs = 1500;
const longestGapMs = 30_000;

/**
 * Decides when to list a terminal's processes and ports, so that a quiet terminal costs nothing. They are
 * listed after any output. A server may begin to listen in silence, so they are listed a few more times at
 * doubling intervals.
 */
export class InspectionTimer {
  #timer: NodeJS.Timeout | undefined;
  #lastAt = -Infinity;

  constructor(private readonly inspect: () => void) {}

  noteOutput(): void {
    this.#schedule(this.#lastAt + leastGapMs - performance.now(), leastGapMs);
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }

  #schedule(waitMs: number, nextGapMs: number): void {
    this.cancel();
    const fire = (): void => {
      this.#lastAt = performance.now();
      if (nextGapMs <= longestGapMs) this.#schedule(nextGapMs, nextGapMs * 2);
      this.inspect();
    };
    this.#timer = setTimeout(fire, Math.max(0, waitMs)).unref();
  }
}
