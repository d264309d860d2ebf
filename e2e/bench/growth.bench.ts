import { setTimeout as delay } from 'node:timers/promises';
import { measure, warmUp } from './support/bench';
import { now } from './support/clock';
import { againstFloor, interleave, median, p95, report } from './support/figures';
import { idleKeysToFrames, keysToFrames } from './support/key-to-frame';
import { serveStreams } from './support/streams';

/** A little longer than a batch, so that each chunk is stored, sent and drawn by itself. */
const everyMs = 50;

const kinds = {
  prose: {
    opening: '',
    chunk: 'A pear is **ripe** on its thirtieth day, and not a day before.\n\n',
  },
  'a table': {
    opening: '| Row | Tree | State |\n|---|---|---|\n',
    chunk: '| 12 | Conference pear | ripe on day 30 |\n',
  },
  'a list': { opening: '', chunk: '- A pear is ripe on its thirtieth day.\n' },
  code: { opening: '```ts\n', chunk: 'const isRipe = (days: number) => days >= 30;\n' },
  'tool output': { opening: null, chunk: 'ok - a pear is ripe on its thirtieth day\n' },
};

for (const [kind, { opening, chunk }] of Object.entries(kinds)) {
  measure(`growth ${kind}`, async ({ ours }) => {
    const { scratch } = ours;
    scratch.settings({});

    const loadBehind = (characters: number) =>
      ours.visit(async (app) => {
        const behind = chunk.repeat(characters / chunk.length);
        const script = `const write = (text) => process.stdout.write(text);
          write(${JSON.stringify(behind)});
          setInterval(write, ${everyMs}, ${JSON.stringify(chunk)});`;
        const command = `!${process.execPath} ${scratch.write('grow.js', script)}`;
        scratch.agent.on(
          `behind${characters}`,
          { say: opening + behind },
          { stream: chunk, everyMs },
        );
        await app.press('ctrl+n');
        await ours.send(app, opening === null ? command : `behind${characters}`);
        await app.shows(ours.transcript, kind === 'code' ? 'isRipe' : 'ripe');
        // What came at once has to be laid out first.
        await delay(4000);
        const load = await app.load(4000);
        await app.shows(ours.status, 'Running');
        await app.press('Escape');
        await app.shows(ours.status, 'Stopped');
        return load;
      });

    const little = opening === null ? 48_000 : 15_000;
    const loads = { little: [], much: [] };
    for (let round = 0; round < 2; round++) {
      loads.little.push(await loadBehind(little));
      loads.much.push(await loadBehind(little * 10));
    }
    report({
      measure: `Load of ${kind.replace(/^(a )?/, '$1growing ')}, behind ${little / 100} KB`,
      unit: '%',
      holdfast: median(loads.much),
      reference: { name: `behind ${little / 1000} KB`, value: median(loads.little) },
      target: { ratio: 1.5 },
    });
  });
}

measure('growth fast stream', async ({ ours, floor, model }) => {
  const start = serveStreams(model, 24);
  await warmUp([ours, floor]);
  const memory = { floor: [], 15: [], 60: [] };
  const keys = await interleave([ours, floor], 3, async (one) => {
    if (one === floor) {
      memory.floor.push(await floor.visit(async (app) => (await app.settle(), app.memory)));
      return idleKeysToFrames(floor);
    }
    return ours.visit(async (app) => {
      await app.press('ctrl+n');
      await app.settle();
      const stream = await start(app, ours);
      const startedAt = now();
      await app.clickOn(ours.composer);
      await delay(6000);
      const times = await keysToFrames(app, ours, undefined, 1.4);
      for (const seconds of [15, 60]) {
        await delay(startedAt + seconds * 1000 - now());
        memory[seconds].push(app.memory);
      }
      stream.expectFlowing();
      await ours.clear(app);
      return times;
    });
  });
  const during = 'in a stream of 4,800 characters a second';
  report({
    measure: `Key to frame, p95, ${during}`,
    unit: 'ms',
    target: { ratio: 1.2 },
    ...againstFloor(keys, p95),
  });
  for (const seconds of [15, 60]) {
    report({
      measure: `Memory after ${seconds} s ${during}`,
      unit: 'MB',
      target: { ratio: 1.5 },
      ...againstFloor({ holdfast: memory[seconds], floor: memory.floor }, median),
    });
  }
});

measure('growth spinner', async ({ ours }) => {
  const load = await ours.visit(async (app) => {
    await ours.send(app, '!sleep 600');
    await app.shows(ours.status, 'Running');
    await delay(5000);
    return app.load(10_000);
  });
  report({
    measure: 'Load of a running turn that does nothing, with its spinners',
    unit: '%',
    holdfast: load,
    reference: { name: 'one core', value: 100 },
    target: { ratio: 0.03 },
  });
});
