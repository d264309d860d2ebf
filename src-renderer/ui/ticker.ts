import { useSyncExternalStore } from 'react';

/** A timer shared by everything that updates at one interval. It runs only while it has listeners. */
export class Ticker {
  readonly #listeners = new Set<() => void>();
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(private readonly everyMs: number) {}

  /** The current time, rounded down to the interval. */
  readonly now = (): number => Date.now() - (Date.now() % this.everyMs);

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    this.#timer ??= setInterval(() => this.#listeners.forEach((one) => one()), this.everyMs);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  };
}

export const everySecond = new Ticker(1000);
export const everyMinute = new Ticker(60_000);

export function useNow({ subscribe, now }: Ticker): number {
  return useSyncExternalStore(subscribe, now);
}
