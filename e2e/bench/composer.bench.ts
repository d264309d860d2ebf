import { setTimeout as delay } from 'node:timers/promises';
import { expect, measure, warmUp } from './support/bench';
import { againstFloor, interleave, median, p95, report } from './support/figures';
import { idleKeysToFrames, keysToFrames, paces } from './support/key-to-frame';
import { plainText } from './support/sample-text';
import { fileName, largeWorkspace } from './support/seeds';
import { longestStall } from './support/stalls';

measure('keys', async ({ ours, floor, peers }) => {
  const all = [ours, floor, ...peers];
  await warmUp(all);
  const held = await interleave(all, 2, idleKeysToFrames);
  const typed = await interleave(all, 1, (one) => idleKeysToFrames(one, paces.typed));
  report({
    measure: 'Key to frame, p95, idle',
    unit: 'ms',
    target: { ratio: 1.2 },
    ...againstFloor(held, p95),
  });
  report({
    measure: 'The same, at half the pace',
    unit: 'ms',
    target: { ratio: 1.2 },
    ...againstFloor(typed, p95),
  });
});

measure('large draft', async ({ ours, floor }) => {
  await warmUp([ours, floor]);
  const times = await interleave([ours, floor], 2, (contender) =>
    contender.visit(async (app) => {
      await app.clickOn(contender.composer);
      await app.inPage(
        ({ find }, [field, text]) => {
          find(field).value = text;
          find(field).dispatchEvent(new Event('input', { bubbles: true }));
        },
        [contender.composer, plainText(900_000)],
      );
      await app.settle();
      return keysToFrames(app, contender, paces.typed, Infinity);
    }),
  );
  report({
    measure: 'Key to frame, p95, in a draft of 900,000 characters',
    unit: 'ms',
    target: { ratio: 1.5 },
    ...againstFloor(times, p95),
  });
});

measure('paste', async ({ ours, floor, peers, display }) => {
  // As one line, because the same text in thousands of lines stalls the peer for minutes.
  const text = `${plainText(150_000 - 8).replaceAll('\n', ' ')} the end`;
  const file = ours.scratch.write('paste.txt', text);
  await display.copy({ 'text/plain;charset=utf-8': file, UTF8_STRING: file });
  const chip = '[aria-label="Attachments"]';

  const all = [ours, floor, ...peers];
  await warmUp(all);
  const stalls = await interleave(all, 3, (contender) =>
    contender.visit(async (app) => {
      await contender.tryComposer(app);
      await app.settle();
      const stall = await longestStall(app, 'inPage', async () => {
        await app.press('ctrl+v');
        await delay(1000);
      });

      // Holdfast makes an attachment of so long a paste.
      if (contender === ours) {
        expect(await app.textOf(chip)).toContain('146 KB');
        await app.clickOn(`${chip} [aria-label^="Remove"]`);
      } else {
        expect((await app.textOf(contender.composer)).slice(-50)).toContain('the end');
        await contender.clear(app);
      }
      return stall;
    }),
  );
  report({
    measure: 'Longest stall on a paste of 150,000 characters',
    unit: 'ms',
    target: { ratio: 0.7 },
    ...againstFloor(stalls, median),
  });
});

measure('mention', async ({ ours }) => {
  ours.project = await largeWorkspace();
  const list = '[role="listbox"]';
  const rounds = await interleave([ours], 3, () =>
    ours.visit(async (app) => {
      const keyToOption = (key: string, option: string) =>
        app.watch(
          async ({ next, frameWhen, textOf }, [where, wanted]) => {
            const pressedAt = await next('keydown');
            const isListed = () => textOf(where) && textOf(where).startsWith(wanted);
            return (await frameWhen(isListed)) - pressedAt;
          },
          [list, option],
          () => app.type(key),
        );

      await app.clickOn(ours.composer);
      await app.settle();
      const first = await keyToOption('@', '');
      // The last key makes another file the best match.
      const name = fileName(70_007).replace('.ts', '');
      await app.type(name.slice(0, -1), 70);
      await app.shows(list, fileName(7000));
      const narrowed = await keyToOption(name.at(-1), name);
      await ours.clear(app);
      return { first, narrowed };
    }),
  );
  report({
    measure: '`@` to a list of files, among 100,000',
    unit: 'ms',
    holdfast: median(rounds.holdfast.map(({ first }) => first)),
    beside: { 'a further key': median(rounds.holdfast.map(({ narrowed }) => narrowed)) },
  });
});

measure('save', async ({ ours }) => {
  const times = await ours.visit(async (app) => {
    await app.settle();
    return app.inPage(async (_, text) => {
      const { holdfast } = window;
      const { draft } = (await holdfast.start({})).value.opened;
      const elapsed: number[] = [];
      let base = { revision: draft.revision, generation: draft.generation };
      for (let count = 0; count < 220; count++) {
        const content = { ...draft.content, text: text + count };
        const ids = { requestId: crypto.randomUUID(), copyId: 'copy', draftId: draft.id };
        const startedAt = performance.now();
        const reply = await holdfast.saveDraft({ ...ids, ...base, content });
        elapsed.push(performance.now() - startedAt);
        if (reply.value?.outcome !== 'saved') throw new Error(JSON.stringify(reply));
        base = reply.value.base;
      }
      return elapsed.slice(20);
    }, plainText(2048));
  });
  await ours.visit((app) => app.shows(ours.composer, `${plainText(2048)}219`));
  report({
    measure: 'IPC and commit of a 2 KB draft',
    unit: 'ms',
    holdfast: median(times),
    beside: { p95: p95(times) },
  });
});
