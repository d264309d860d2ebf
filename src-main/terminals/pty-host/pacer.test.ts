import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pacer } from './pacer';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Offers a millisecond of parsing at each step for which `hasOutput` holds, and counts those taken. */
function parsedMs(pacer: Pacer, steps: number, hasOutput: (step: number) => boolean = () => true) {
  let parsed = 0;
  for (let step = 0; step < steps; step++) {
    const isParsed = hasOutput(step) && !pacer.isResting;
    vi.advanceTimersByTime(1);
    if (isParsed) pacer.spend(1);
    parsed += Number(isParsed);
  }
  return parsed;
}

test('steady output and bursts are never held back', () => {
  const pacer = new Pacer(() => undefined);
  expect(parsedMs(pacer, 10_000, (step) => step % 10 === 0)).toBe(1000);
  expect(parsedMs(pacer, 10_000, (step) => step % 2000 < 200)).toBe(1000);
});

test('a flood goes on at a share of the time, and a pause restores the full speed', () => {
  const pacer = new Pacer(() => undefined);
  parsedMs(pacer, 1000);
  expect(parsedMs(pacer, 10_000) / 10_000).toBeCloseTo(0.15, 1);
  vi.advanceTimersByTime(2000);
  expect(parsedMs(pacer, 200)).toBe(200);
});
