import { expect, test } from 'vitest';
import { isUsageLimit, latestReset, resetNamedIn } from './usage-limits';

test.each([
  ['Try again at 7:18 AM.', new Date(2027, 0, 1, 7, 19)],
  ['or try again at 12:05 PM.', new Date(2027, 0, 1, 12, 6)],
  ['Try again at Jan 2nd, 2027 4:43 PM.', new Date(2027, 0, 2, 16, 44)],
  ['Try again later.', null],
])('Codex’s “%s” is read as the end of that minute', (words, reset) => {
  expect(resetNamedIn(words, new Date(2027, 0, 1, 6))).toBe(reset?.getTime() ?? null);
});

test('a passing rate limit is not a usage limit', () => {
  expect(isUsageLimit('You’ve hit your usage limit. Try again at 9:10 AM.')).toBe(true);
  expect(isUsageLimit("You've hit your 5-hour limit · resets 9:09am (UTC)")).toBe(true);
  expect(isUsageLimit('Server is temporarily limiting requests (not your usage limit)')).toBe(
    false,
  );
});

test('a window that has already reset gives no time', () => {
  const windows = [{ name: '5-hour', usedPercent: 100, resetsAt: 1000 }];
  expect([999, 1001].map((now) => latestReset({ windows, refusedUntil: null }, now))).toEqual([
    1000,
    null,
  ]);
});
