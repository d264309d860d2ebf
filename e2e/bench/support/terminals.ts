import { expect } from './bench';
import { Holdfast, type BareTerminal, type Contender } from './contenders';
import { sentence } from './key-to-frame';
import type { RunningApp } from './running-app';

export const rows = '.xterm-rows';
export const prompt = 'ready>';

/** Launches a contender, and waits until its terminal has the focus and shows bash's prompt. */
export function inTerminal<R>(contender: Contender, use: (app: RunningApp) => Promise<R>) {
  contender.scratch.shell = '/bin/bash';
  contender.scratch.write('home/.bash_profile', `PS1='${prompt} '`);
  return contender.visit(async (app) => {
    await app.clickOn(contender instanceof Holdfast ? contender.composer : rows);
    if (contender instanceof Holdfast) await app.press('ctrl+grave');
    await app.shows(rows, prompt);
    await app.settle();
    // A terminal of an earlier launch comes back with its text, which has an old prompt in it.
    await app.type('clear; echo cleared-$((1 + 1))\n');
    await app.shows(rows, `cleared-2${prompt}`);
    return use(app);
  });
}

/** Warms both up, and gives the baseline as many rows and columns as Holdfast's terminal has. */
export async function matchSizes(ours: Holdfast, baseline: BareTerminal) {
  const sizeOf = async (app: RunningApp) => {
    await app.type('echo $COLUMNS by $LINES cells\n');
    await app.shows(rows, `cells${prompt}`);
    const [, cols, lines] = /(\d+) by (\d+)/.exec(await app.textOf(rows));
    return { cols: Number(cols), rows: Number(lines) };
  };
  baseline.size = await inTerminal(ours, sizeOf);
  expect(await inTerminal(baseline, sizeOf)).toEqual(baseline.size);
}

/** Types a sentence at the prompt, and returns the time from each key to the frame that shows its echo. */
export async function keysToEchoes(app: RunningApp, keyEveryMs: number) {
  const times = await app.watch(
    async ({ drawnWhen, textOf }, [where, before, text]) => {
      const pressed: number[] = [];
      addEventListener('keydown', ({ timeStamp }) => pressed.push(timeStamp), { capture: true });
      const shown = () => textOf(where).replace(/\s/g, ' ');
      // A space looks like the empty cell under the cursor, so only letters are timed.
      const letters = [...text].flatMap((key, index) => (key === ' ' ? [] : index));
      return Promise.all(
        letters.map(async (index) => {
          const line = `${before} ${text.slice(0, index + 1)}`;
          const end = await drawnWhen(where, () => shown().includes(line));
          return end - performance.timeOrigin - pressed[index];
        }),
      );
    },
    [rows, prompt, sentence],
    () => app.type(sentence, keyEveryMs),
  );
  await app.press('ctrl+u');
  await app.settle();
  return times;
}

/** Presses a key or a chord, and returns the time from its last key to the frame that shows some text. */
export function keyToText(app: RunningApp, keys: string, text: string) {
  return app.watch(
    async ({ drawnWhen, textOf }, [where, wanted]) => {
      let pressedAt = 0;
      addEventListener('keydown', ({ timeStamp }) => (pressedAt = timeStamp), { capture: true });
      const end = await drawnWhen(where, () => textOf(where).includes(wanted));
      return end - performance.timeOrigin - pressedAt;
    },
    [rows, text],
    () => app.press(keys),
  );
}
