import { setTimeout as delay } from 'node:timers/promises';
import { expect, measure as base, warmUp } from './support/bench';
import { BareTerminal, Holdfast } from './support/contenders';
import { againstFloor, interleave, median, p95, report } from './support/figures';
import { idleKeysToFrames, keysToFrames, paces } from './support/key-to-frame';
import { launchTimes } from './support/launch-time';
import { inFigures, scaled } from './support/projects';
import { inTerminal, keysToEchoes, keyToText, matchSizes, prompt, rows } from './support/terminals';

const measure = base.extend<{ baseline: BareTerminal }>({
  baseline: async ({ enter, display, ours }, use) => {
    const baseline = enter(new BareTerminal(display));
    await matchSizes(ours, baseline);
    await use(baseline);
  },
});

function againstBaseline(samples: Record<string, number[]>, summary: typeof median) {
  return {
    unit: 'ms' as const,
    target: { ratio: 1.2 },
    holdfast: summary(samples.holdfast),
    reference: { name: 'baseline', value: summary(samples.baseline) },
  };
}

measure('echo', async ({ ours, baseline }) => {
  const timesAt = (pace: number) =>
    interleave([ours, baseline], 2, (one) => inTerminal(one, (app) => keysToEchoes(app, pace)));
  report({
    measure: 'Key to its echo in a terminal, p95',
    ...againstBaseline(await timesAt(paces.held), p95),
  });
  report({
    measure: 'The same, at half the pace',
    ...againstBaseline(await timesAt(paces.typed), p95),
  });
});

measure('seq', async ({ ours, baseline }) => {
  const count = scaled(3_000_000);
  const times = await interleave([ours, baseline], 3, (contender) =>
    inTerminal(contender, async (app) => {
      await app.type(`seq ${count}`);
      return keyToText(app, 'Return', `${count - 1}${count}`);
    }),
  );
  report({ measure: `\`seq ${count}\` to its last line`, ...againstBaseline(times, median) });
});

measure('interrupt', async ({ ours, baseline }) => {
  const times = await interleave([ours, baseline], 2, (contender) =>
    inTerminal(contender, async (app) => {
      const samples: number[] = [];
      while (samples.length < 5) {
        await app.type('yes\n');
        await app.shows(rows, 'yyyyyyyy');
        await delay(1000);
        samples.push(await keyToText(app, 'ctrl+c', prompt));
      }
      return samples;
    }),
  );
  report({ measure: 'Ctrl+C in `yes` to the prompt', ...againstBaseline(times, median) });
});

measure('hidden flood', async ({ ours, floor }) => {
  await warmUp([ours, floor]);
  const duringFlood = (pace: number) =>
    inTerminal(ours, async (app) => {
      await app.type('yes\n');
      await app.shows(rows, 'yyyyyyyy');
      await app.press('ctrl+grave');
      await app.inPage(({ frameWhen, find }, where) => frameWhen(() => !find(where)), rows);
      await ours.tryComposer(app);
      const times = await keysToFrames(app, ours, pace);
      // Holdfast paces a hidden flood, so this only proves that the flood is still running.
      expect(await app.load(500), 'The load of the flood').toBeGreaterThan(10);
      await ours.clear(app);
      return times;
    });
  for (const [name, pace] of [
    ['Key to frame in the Composer, p95, while a hidden terminal runs `yes`', paces.held],
    ['The same, at half the pace', paces.typed],
  ] as const) {
    const times = await interleave([ours, floor], 2, (contender) =>
      contender === ours ? duringFlood(pace) : idleKeysToFrames(contender, pace),
    );
    report({ measure: name, unit: 'ms', target: { ratio: 1.3 }, ...againstFloor(times, p95) });
  }
});

measure('gigabyte', async ({ ours }) => {
  const tenth = scaled(100);
  const [early, late] = await inTerminal(ours, async (app) => {
    const memoryAfter = async (megabytes: number) => {
      // Numbered lines of about 100 characters, so that no two are alike.
      const lines = `seq -f '%.0f ${'the parser answered after a while, '.repeat(3).slice(0, 90)}' 1e9`;
      await app.type(`${lines} | head -c ${megabytes}MB; echo; echo ended-$((${megabytes}))\n`);
      await expect
        .poll(() => app.textOf(rows), { timeout: 500_000, intervals: [500] })
        .toContain(`ended-${megabytes}${prompt}`);
      await app.settle();
      await delay(2000);
      return app.memory;
    };
    return [await memoryAfter(tenth), await memoryAfter(9 * tenth)];
  });
  report({
    measure: `Memory after ${inFigures(10 * tenth)} MB of output in a terminal`,
    unit: 'MB',
    target: { ratio: 1.1 },
    holdfast: late,
    reference: { name: `after ${tenth} MB`, value: early },
  });
});

/** `BENCH_BEFORE` names the folder of another built checkout, with which this one is compared. */
measure('unopened', async ({ ours, enter, display, model }) => {
  await ours.visit(async (app) => {
    await ours.tryComposer(app);
    await app.settle();
    const loaded = () =>
      app.inMain(({ app: own }) => [
        ...Object.keys(process.getBuiltinModule('module').createRequire(own.getAppPath()).cache),
        ...own.getAppMetrics().map(({ name }) => name),
      ]);
    const inMain = async () =>
      (await loaded()).filter((name) => /xterm|node-pty|Holdfast terminals/.test(name));
    const inPage = () =>
      app.inPage(() =>
        [...document.styleSheets].some(({ href }) => href?.includes('terminal-panel')),
      );
    expect([await inMain(), await inPage()]).toEqual([[], false]);

    // This shows that both checks can see a terminal.
    await app.press('ctrl+grave');
    await app.shows(rows);
    await expect.poll(inMain).toContain('Holdfast terminals');
    expect(await inPage()).toBe(true);
  });
  if (!process.env.BENCH_BEFORE) return;

  const both = ['holdfast', 'before'].map((name) => enter(new Holdfast(display, model, name)));
  both[1].checkout = process.env.BENCH_BEFORE;
  const times = await launchTimes(both);
  const sizes = await interleave(both, 3, (contender) =>
    contender.visit(async (app) => {
      await app.settle();
      await delay(2000);
      return app.memory;
    }),
  );
  for (const [name, unit, samples] of [
    ['Launch, with no terminal opened', 'ms', times],
    ['Idle memory, with no terminal opened', 'MB', sizes],
  ] as const) {
    const reference = { name: 'before', value: median(samples.before) };
    report({ measure: name, unit, holdfast: median(samples.holdfast), reference });
  }
});
