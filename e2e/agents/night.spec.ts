import { judge } from '../night/judge';
import { runNight } from '../night/night';
import { shortNight } from '../night/plan';
import { expect, test } from '../support/app';

test('four sessions work through a short night, and land in the morning', async ({ holdfast }) => {
  // A night that is stuck needs this long to give up and be judged.
  test.setTimeout(600_000);
  expect(judge(shortNight, await runNight(holdfast, shortNight))).toEqual([]);
});
