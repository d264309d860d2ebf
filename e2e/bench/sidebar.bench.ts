import { setTimeout as delay } from 'node:timers/promises';
import { measure as base, warmUp } from './support/bench';
import { Holdfast } from './support/contenders';
import { interleave, median, p95, report } from './support/figures';
import { idleKeysToFrames } from './support/key-to-frame';
import { launchTimes } from './support/launch-time';
import { endOf, sessionId, topSessions, type LibraryName } from './support/libraries';
import type { RunningApp } from './support/running-app';
import { giveLibrary } from './support/seeds';

const measure = base.extend<{ withLibrary: (name: LibraryName) => Promise<Holdfast> }>({
  withLibrary: ({ enter, display, model }, use) =>
    use(async (name) => {
      const ours = enter(new Holdfast(display, model, name));
      await giveLibrary(ours, name);
      return ours;
    }),
});

const rowOf = (index: number) => `nav a[href="#${sessionId(index)}"]`;

/** From a click on a session's row to the frame that has the end of its transcript in view. */
async function open(app: RunningApp, { transcript }: Holdfast, index: number) {
  await app.pointAt(rowOf(index));
  return app.watch(
    async ({ next, frameWhen, find }, [log, ending]) => {
      const isInView = () => {
        const paragraphs = [...document.querySelectorAll(`${log} p`)];
        const last = paragraphs.find(({ textContent }) => textContent === ending);
        if (!last?.checkVisibility({ visibilityProperty: true })) return false;
        const { top, bottom } = find(log).getBoundingClientRect();
        const { y } = last.getBoundingClientRect();
        return y >= top && y < bottom;
      };
      const clickedAt = await next('pointerdown');
      return (await frameWhen(isInView)) - clickedAt;
    },
    [transcript, endOf(index)],
    app.click,
  );
}

/** Time for the last page's code to be coloured, so that one sample does not run into the next. */
const rest = () => delay(150);

measure('switch', async ({ withLibrary, floor }) => {
  const ours = await withLibrary('small');
  const draftOf = (index: number) => `unsent words ${index} here`;
  await warmUp([floor]);
  const keys = await idleKeysToFrames(floor);

  const times = await ours.visit(async (app) => {
    for (const index of topSessions) {
      await open(app, ours, index);
      await app.type(draftOf(index));
      await app.shows(ours.composer, draftOf(index));
    }
    await app.settle();
    const samples: number[] = [];
    while (samples.length < 30) {
      const index = topSessions[samples.length % topSessions.length];
      await app.pointAt(rowOf(index));
      const elapsed = await app.watch(
        async ({ next, frameWhen, find, isEditable, textOf }, [field, draft]) => {
          const isReady = () =>
            textOf(field) === draft && isEditable(field) && document.activeElement === find(field);
          const clickedAt = await next('pointerdown');
          return (await frameWhen(isReady)) - clickedAt;
        },
        [ours.composer, draftOf(index)],
        app.click,
      );
      samples.push(elapsed);
      await rest();
    }
    return samples;
  });

  keys.push(...(await idleKeysToFrames(floor)));
  report({
    measure: 'From a session to the right draft, editable, p95 of 30',
    unit: 'ms',
    holdfast: p95(times),
    reference: { name: 'floor’s key to frame', value: p95(keys) },
    target: { ratio: 1.5 },
    beside: { median: median(times) },
  });
});

measure('library', async ({ withLibrary }) => {
  const both = [await withLibrary('small'), await withLibrary('large')];
  const launches = await launchTimes(both);
  const openings = await interleave(both, 2, (ours) =>
    ours.visit(async (app) => {
      await app.settle();
      const samples: number[] = [];
      for (const index of [...topSessions, ...topSessions]) {
        samples.push(await open(app, ours, index));
        await rest();
      }
      // The first also loads the code that draws a transcript.
      return samples.slice(1);
    }),
  );

  for (const [what, times] of Object.entries({ Launch: launches, 'Opening a session': openings })) {
    report({
      measure: `${what} with 20,000 sessions`,
      unit: 'ms',
      holdfast: median(times.large),
      reference: { name: 'with 50', value: median(times.small) },
      target: { ratio: 1.1 },
    });
  }
});

measure('long', async ({ withLibrary }) => {
  const ours = await withLibrary('lengths');
  const sessions = ['short', 'long'].map((name, index) => ({ name, index }));
  const times = await ours.visit(async (app) => {
    const sample = async ({ index }) => {
      // Both are opened from the same third session.
      await open(app, ours, 2);
      await rest();
      const elapsed = await open(app, ours, index);
      await rest();
      return elapsed;
    };
    await interleave(sessions, 1, sample);
    await app.settle();
    return interleave(sessions, 11, sample);
  });
  report({
    measure: 'Opening a session of 10,000 messages',
    unit: 'ms',
    holdfast: median(times.long),
    reference: { name: 'one of 100', value: median(times.short) },
    target: { ratio: 1.2 },
  });
});

measure('search', async ({ withLibrary, display }) => {
  const ours = await withLibrary('large');
  const field = 'input[type="search"]';
  const queries = [
    { name: 'rare', query: 'case-12345-closed', hit: rowOf(12_345) },
    { name: 'common', query: 'caller never sees', hit: 'nav a' },
  ];

  const times = await ours.visit(async (app) => {
    await app.settle();
    await app.clickOn(field);
    return interleave(queries, 7, async ({ query, hit }) => {
      // Pasted, so that one search is timed and not one for each key.
      const file = ours.scratch.write('query.txt', query);
      await display.copy({ 'text/plain;charset=utf-8': file, UTF8_STRING: file });
      const elapsed = await app.watch(
        async ({ next, frameWhen, textOf }, [row, words]) => {
          const pastedAt = await next('paste');
          return (await frameWhen(() => textOf(row).includes(words))) - pastedAt;
        },
        [hit, query],
        () => app.press('ctrl+v'),
      );
      await app.press('Escape');
      await app.shows(rowOf(0));
      await rest();
      return elapsed;
    });
  });
  report({
    measure: 'Search of 20,000 sessions, for words in one',
    unit: 'ms',
    holdfast: median(times.rare),
    beside: { 'words in all': median(times.common) },
  });
});
