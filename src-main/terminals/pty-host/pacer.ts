/** Output that takes less than this to parse is never slowed, however fast it comes. */
const burstMs = 250;
/** After the burst, parsing may use this share of one core. */
const share = 0.15;
/** Pauses are short, because node-pty drops unread output 200 ms after a shell exits. */
const pauseMs = 10;

/** Throttles a flood of output that no page shows, so that parsing it does not slow the user's typing. */
export class Pacer {
  isResting = false;
  #allowanceMs = burstMs;
  #countedAt = performance.now();

  constructor(private readonly onRested: () => void) {}

  spend(ms: number): void {
    const now = performance.now();
    const earned = (now - this.#countedAt) * share;
    // The debt is bounded too, so that one slow piece of output does not slow what follows it for long.
    this.#allowanceMs = Math.max(-pauseMs, Math.min(burstMs, this.#allowanceMs + earned) - ms);
    this.#countedAt = now;
    if (this.#allowanceMs > 0 || this.isResting) return;
    this.isResting = true;
    setTimeout(() => {
      this.isResting = false;
      this.onRested();
    }, pauseMs);
  }
}
