import { setTimeout as delay } from 'node:timers/promises';
import { measure, warmUp } from './support/bench';
import { againstFloor, interleave, median, report } from './support/figures';
import { launchTimes } from './support/launch-time';

measure('launch', async ({ ours, floor, peers }) => {
  const times = await launchTimes([ours, floor, ...peers]);
  report({
    measure: 'Launch to an editable Composer',
    unit: 'ms',
    target: { ratio: 1.15 },
    ...againstFloor(times, median),
  });
});

measure('memory', async ({ ours, floor, peers }) => {
  const all = [ours, floor, ...peers];
  await warmUp(all);
  const sizes = await interleave(all, 3, (contender) =>
    contender.visit(async (app) => {
      await app.settle();
      await delay(2000);
      return app.memory;
    }),
  );
  report({
    measure: 'Idle memory',
    unit: 'MB',
    target: { ratio: 1.15 },
    ...againstFloor(sizes, median),
  });
});
