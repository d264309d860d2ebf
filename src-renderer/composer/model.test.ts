import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Main, until } from '../../testing/in-process';

const step = fc.record({
  window: fc.nat(1),
  act: fc.constantFrom(
    'type',
    'type',
    'type',
    'paste',
    'send',
    'send',
    'discard',
    'new',
    'open',
    'keep',
    'resolve',
  ),
  pick: fc.nat(5),
  thenWait: fc.constantFrom(0, 0, 1, 3, 12),
});
const replyFate = fc.constantFrom(0, 0, 0, 2, 7, 25, 'lost');

async function turns(count: number) {
  for (let turn = 0; turn < count; turn++) await nextTurn();
}

const marksIn = ({ text, attachments }) => [
  ...(text.match(/<\d+>/g) ?? []),
  ...attachments.map(({ id }) => id),
];

/** Every key and paste is unique, so each can be followed to wherever it ends up. */
async function play(steps, fates) {
  const main = new Main();
  main.parts.dispatcher.pause();
  const windows = [await main.window(undefined, 10), await main.window(undefined, 10)];
  const typedInto = new Map<string, string>();
  const mayBeGone = new Set<string>();
  const pending = [];
  let replies = 0;

  for (const { wire } of windows) {
    wire.beforeReply = async () => {
      const fate = fates[replies++] ?? 0;
      await (fate === 'lost' ? new Promise(() => undefined) : turns(fate));
    };
  }

  for (const { window: index, act, pick, thenWait } of steps) {
    const window = windows[index];
    const { editor, stores } = window;
    const drafts = main.rows('SELECT id FROM drafts ORDER BY rowid');
    const [copy] = editor.stored.conflicts;

    if (act === 'type') {
      const mark = `<${typedInto.size}>`;
      typedInto.set(mark, editor.id);
      window.type(mark);
    } else if (act === 'paste') {
      stores.attachments.addPaste(editor, 'pasted');
      typedInto.set(editor.content.attachments.at(-1).id, editor.id);
    } else if (act === 'send') editor.send();
    else if (act === 'discard') {
      const shown = marksIn(editor.content);
      const discarding = editor.askToDiscard()();
      pending.push(
        discarding.then((isDone) => isDone && shown.forEach((mark) => mayBeGone.add(mark))),
      );
    } else if (act === 'new') pending.push(stores.navigation.newSession());
    else if (act === 'open') {
      pending.push(stores.navigation.open({ draftId: drafts[pick % drafts.length].id }));
    } else if (act === 'keep') pending.push(stores.drafting.keepForLater(editor));
    else if (copy) pending.push(editor.resolveConflict(copy, 'both'));
    await turns(thenWait);
  }

  await Promise.all([...pending, ...windows.map(({ stores }) => stores.attachments.settled())]);
  await until(() =>
    windows.every(({ stores }) => stores.editors.all.every((editor) => editor.isSaved)),
  );

  const sent = main.rows('SELECT draftId, snapshot AS content FROM operations');
  const kept = main.rows(
    'SELECT id AS draftId, content FROM drafts UNION ALL SELECT draftId, content FROM conflict_copies',
  );
  const places = (rows) =>
    rows.flatMap(({ draftId, content }) =>
      [...new Set(marksIn(JSON.parse(content)))].map((mark) => ({ mark, draftId })),
    );
  const found = places([...sent, ...kept]);

  const lost = [...typedInto.keys()].filter(
    (mark) => !mayBeGone.has(mark) && !found.some((place) => place.mark === mark),
  );
  const misplaced = found.filter(({ mark, draftId }) => typedInto.get(mark) !== draftId);
  const sentMarks = places(sent).map(({ mark }) => mark);
  // Joining a conflict can put sent words back before the user's eyes. Sending them is then a choice.
  const isRejoined = steps.some(({ act }) => act === 'resolve');
  const sentTwice = isRejoined
    ? []
    : sentMarks.filter((mark, at) => sentMarks.indexOf(mark) !== at);
  const presses = steps.filter(({ act }) => act === 'send').length;

  expect({ lost, misplaced, sentTwice, logged: main.logged }).toEqual({
    lost: [],
    misplaced: [],
    sentTwice: [],
    logged: [],
  });
  expect(sent.length).toBeLessThanOrEqual(presses);
  await main.close();
}

test('over two windows and a bad wire, no text is lost, sent twice or put in the wrong draft', async () => {
  const steps = fc.array(step, { minLength: 8, maxLength: 40, size: 'max' });
  const fates = fc.array(replyFate, { maxLength: 80, size: 'max' });
  await fc.assert(fc.asyncProperty(steps, fates, play), { seed: 20261225, numRuns: 120 });
}, 120_000);
