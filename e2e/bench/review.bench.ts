import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { commitAll, sh } from '../../testing/folders';
import { measure, warmUp } from './support/bench';
import { now } from './support/clock';
import { Holdfast } from './support/contenders';
import { againstFloor, interleave, median, p95, report } from './support/figures';
import { idleKeysToFrames, keysToFrames } from './support/key-to-frame';

const rounds = 7;
const diffs = '[aria-label="Diffs"]';

const source = (lines: number, word: string) =>
  Array.from(
    { length: lines },
    (_, at) => `export const value${at} = '${at % 20 === 9 ? word : 'pear'}';\n`,
  ).join('');

/** Commits some files and changes them all. The large ones sort first, so they are on the first screen. */
function change({ scratch }: Holdfast, count: number, withLarge: boolean) {
  const write = (word: string) => {
    for (let at = 0; at < count; at++) {
      scratch.write(`orchard/src/${at % 50}/file${at}.ts`, `// ${at}\n${source(40, word)}`);
    }
    if (!withLarge) return;
    fs.writeFileSync(`${scratch.project}/a-long-file.ts`, source(300_000, word));
    fs.writeFileSync(`${scratch.project}/a-long-line.js`, word.repeat(1_250_000));
  };
  write('ripe');
  sh(scratch, `${commitAll}; git gc -q`);
  write('soft');
}

/** What git itself takes to list those changes with their counts. */
function gitTime({ scratch }: Holdfast) {
  const startedAt = now();
  execFileSync('git', ['diff', '--numstat', 'HEAD'], {
    cwd: scratch.project,
    env: scratch.environment,
    stdio: 'ignore',
  });
  return now() - startedAt;
}

measure('review', async ({ ours: large, floor, enter, display, model }) => {
  const small = enter(new Holdfast(display, model));
  change(small, 10, false);
  change(large, 5000, true);
  await warmUp([small, large, floor]);

  /** From the key to the first frame with a changed line, in an app that has not shown the panel yet. */
  async function withPanel(contender: Holdfast, then = undefined) {
    return contender.visit(async (app) => {
      await contender.tryComposer(app);
      await app.settle();
      const elapsed = await app.watch(
        async ({ next, frameWhen, textOf }, where) => {
          const pressedAt = await next('keydown');
          return (await frameWhen(() => textOf(where).includes('soft'))) - pressedAt;
        },
        diffs,
        () => app.press('ctrl+d'),
      );
      const keys = await then?.(app);
      await app.press('ctrl+d');
      await app.settle();
      return { elapsed, keys };
    });
  }

  const samples = { small: [], large: [], smallGit: [], largeGit: [] };
  for (let round = 0; round < rounds; round++) {
    for (const [name, contender] of Object.entries({ small, large })) {
      samples[name].push((await withPanel(contender)).elapsed);
      samples[`${name}Git`].push(gitTime(contender));
    }
  }
  report({
    measure: 'The panel’s first screen on 5,000 changed files, beyond git’s own time',
    unit: 'ms',
    holdfast: median(samples.large) - median(samples.largeGit),
    reference: { name: 'ten small files', value: median(samples.small) - median(samples.smallGit) },
    target: { ratio: 2 },
    beside: { git: median(samples.largeGit) },
  });

  async function typeBeside(app) {
    await app.clickOn(large.composer);
    const times = await keysToFrames(app, large);
    await large.clear(app);
    return times;
  }
  const keys = await interleave([large, floor], 3, async (one) =>
    one === large ? (await withPanel(large, typeBeside)).keys : idleKeysToFrames(one),
  );
  report({
    measure: 'Key to frame, p95, beside that panel',
    unit: 'ms',
    target: { ratio: 1.1 },
    ...againstFloor(keys, p95),
  });
});
