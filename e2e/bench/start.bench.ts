import { setTimeout as delay } from 'node:timers/promises';
import { measure, warmUp } from './support/bench';
import { againstFloor, interleave, median, report } from './support/figures';
import { launchTimes } from './support/launch-time';

measure('launch', async ({ ours, floor, peers }) => {
  const times = await launchTimes([ours, floor, ...peers]);
  report({
    measure: 'Launch to an editable Composer',
    unit: 'ms',
    target: { ratio: 1.1 },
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
    target: { ratio: 1.12 },
    ...againstFloor(sizes, median),
  });
});

measure('memory with no window', async ({ ours, floor }) => {
  await warmUp([ours, floor]);
  const sizes = await interleave([ours, floor], 3, (contender) =>
    contender.visit(async (app) => {
      if (contender === ours) {
        await app.type('!sleep 600\n');
        await app.shows('[aria-label="Session status"]', 'Running');
        await app.inMain(({ BrowserWindow, dialog }) => {
          // The first button is Keep running.
          dialog.showMessageBox = async () => ({ response: 0, checkboxChecked: false });
          BrowserWindow.getAllWindows()[0].close();
        });
      }
      await app.settle();
      await delay(2000);
      return app.memory;
    }),
  );
  report({
    measure: 'Memory with no window',
    unit: 'MB',
    target: { ratio: 1 },
    ...againstFloor(sizes, median),
  });
});

measure('idle with no window', async ({ ours }) => {
  await warmUp([ours]);
  const load = await ours.visit(async (app) => {
    await app.type('!sleep 3\n');
    await app.shows(ours.status, 'Running');
    await app.inMain(({ BrowserWindow, dialog }) => {
      dialog.showMessageBox = async () => ({ response: 0, checkboxChecked: false });
      BrowserWindow.getAllWindows()[0].close();
    });
    // V8 collects the garbage of the closed window during the first forty seconds.
    await delay(45_000);
    return app.load(60_000);
  });
  report({
    measure: 'Load with no window and nothing running',
    unit: '%',
    holdfast: load,
    reference: { name: 'one core', value: 100 },
    target: { ratio: 0.002 },
  });
});
