const minGapMs = 1500;
const maxGapMs = 30_000;

/**
 * Decides when to list a terminal's processes and ports, so that a quiet terminal costs nothing.
 * They are listed after any output, and a few more times at doubling intervals, because a server
 * may begin to listen without printing anything.
 */
export class InspectionTimer {
  #timer: NodeJS.Timeout | undefined;
  #lastAt = -Infinity;

  constructor(private readonly inspect: () => void) {}

  noteOutput(): void {
    this.#schedule(this.#lastAt + minGapMs - performance.now(), minGapMs);
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }

  #schedule(waitMs: number, nextGapMs: number): void {
    this.cancel();
    const fire = (): void => {
      this.#lastAt = performance.now();
      if (nextGapMs <= maxGapMs) this.#schedule(nextGapMs, nextGapMs * 2);
      this.inspect();
    };
    this.#timer = setTimeout(fire, Math.max(0, waitMs)).unref();
  }
}
