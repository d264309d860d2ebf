export interface Timing {
  /** How long a runtime has to answer a Stop before its process is ended. */
  readonly watchdogMs: number;
  /** How long an agent may take to start, when it is not signing in. */
  readonly startMs: number;
  /** How long an idle agent's process is kept running. */
  readonly idleMs: number;
  /** How long an agent that does not report its state must be quiet before its own work counts as over. */
  readonly quietMs: number;
  /** How long a check may run before it is stopped. */
  readonly checkMs: number;
}

export const defaultTiming: Timing = {
  watchdogMs: 3000,
  startMs: 90_000,
  idleMs: 10 * 60_000,
  quietMs: 10_000,
  checkMs: 30 * 60_000,
};
