import { expect } from './bench';
import type { Contender } from './contenders';
import type { RunningApp } from './running-app';

export const sentence = 'please read the failing test and then tell me why the parser drops a line';

/**
 * From one key to the next, and out of step with the display's frames. At a held key's pace Chromium
 * keeps to its frames, and a key waits for the next. At a typist's it rests, and draws a key at once.
 */
export const paces = { held: 35, typed: 70 };

/** Types a sentence, and returns the time from each key to the end of the frame that shows it. */
export async function keysToFrames(
  app: RunningApp,
  { composer }: Pick<Contender, 'composer'>,
  keyEveryMs = paces.held,
  mostStretch = 1.25,
) {
  const { times, gapMs } = await app.watch(
    async ({ frameWhen }, count) => {
      const pressed: number[] = [];
      const painted: Promise<number>[] = [];
      const listening = new AbortController();
      const options = { capture: true, signal: listening.signal };
      addEventListener('keydown', ({ timeStamp }) => pressed.push(timeStamp), options);
      await new Promise((resolve, reject) => {
        const onInput = () => painted.push(frameWhen(() => true)) === count && resolve(null);
        addEventListener('input', onInput, options);
        setTimeout(() => reject(new Error(`${painted.length} of ${count} keys came.`)), 40_000);
      });
      listening.abort();
      const ends = await Promise.all(painted);
      return {
        times: ends.map((end, index) => end - performance.timeOrigin - pressed[index]),
        gapMs: (pressed.at(-1) - pressed[0]) / (count - 1),
      };
    },
    sentence.length,
    () => app.type(sentence, keyEveryMs),
  );
  expect((await app.textOf(composer)).replace(/\s/g, ' ')).toContain(sentence);
  const stretch = gapMs / keyEveryMs;
  expect(stretch, 'The gap between keys, against the pace').toBeGreaterThan(0.75);
  expect(stretch, 'The gap between keys, against the pace').toBeLessThan(mostStretch);
  return times;
}

/** The same, in an app that has finished starting and has nothing else to do. */
export function idleKeysToFrames(contender: Contender, keyEveryMs = paces.held) {
  return contender.visit(async (app) => {
    await contender.tryComposer(app);
    await app.settle();
    const times = await keysToFrames(app, contender, keyEveryMs);
    await contender.clear(app);
    return times;
  });
}
