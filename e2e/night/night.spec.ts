import { expect, test } from '../support/app';
import { judge } from './judge';
import { runNight } from './night';
import { fullNight } from './plan';

test('twelve sessions work through a night of mishaps, and land in the morning', async ({
  holdfast,
}) => {
  expect(judge(fullNight, await runNight(holdfast, fullNight))).toEqual([]);
});
