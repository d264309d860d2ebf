import { expect, onTestFinished, test, vi } from 'vitest';
import { parseDiff, signed } from '#contract/diff';
import { commitAll, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { apply, launchIn, messageAt } from '../../testing/undo';
import { anchorOf, locate } from './anchors';
import { viewedKeyOf, Review } from './review';

/** As the panel does when it opens. */
async function open(window, wish = {}) {
  const { stores, editor } = window;
  stores.changeSummaries.refresh(editor.id);
  stores.panel.show(wish);
  await stores.attachments.load(editor.content.attachments.map(({ id }) => id));
  const review = new Review(stores.reviewParts, editor, () => true);
  const close = review.start();
  onTestFinished(close);
  await until(() => review.listings.state.getState().query);
  const comments = () => review.commenting.state.getState().all;
  const write = (line, code, text) => {
    review.commenting.begin('a', { side: 'new', line, code, around: Array(6).fill('') });
    const { id } = comments().at(-1);
    for (let count = 1; count <= text.length; count++) {
      review.commenting.change(id, { text: text.slice(0, count) });
    }
    return id;
  };
  return { review, close, comments, write, files: () => review.listings.state.getState().files };
}

test('comments go as one attachment, with every key that was typed before Send', async () => {
  const { window, agent } = await launchIn(`seq 9 > a; ${commitAll}`);
  const { review, comments, write } = await open(window);
  review.commenting.begin('a', { side: 'new', line: 1, code: ['1'], around: [] });
  expect(window.editor.content.attachments).toEqual([]);
  write(2, ['2', '3'], 'Swap ``` these');
  write(7, ['7'], 'Why seven?');
  expect(window.editor.content.attachments).toHaveLength(1);
  await window.turn('See my comments');

  const sent = JSON.stringify(agent.prompts.at(-1));
  expect(sent).toContain(
    JSON.stringify('## a, lines 2–3\n\n```\n2\n3\n```\n\nSwap ``` these').slice(1, -1),
  );
  expect(sent).toMatch(/a, line 7.*Why seven\?/);
  expect(comments()).toEqual([]);
});

test('a half-written comment outlives a crash, follows its code, and is marked when that has gone', async () => {
  const { main, scratch, window } = await launchIn(`seq 9 > a; ${commitAll}`);
  (await open(window)).write(5, ['5'], 'Half a thou');
  await window.editor.flush();

  sh(scratch, 'sed -i "1i zero" a');
  const { review, comments } = await open(await (await main.crash()).window(window.editor.id));
  await until(() => comments()[0]?.line === 6);
  expect(comments()).toMatchObject([{ text: 'Half a thou', isOpen: true, isOutdated: false }]);
  sh(scratch, 'sed -i s/5/five/ a');
  review.listings.refresh();
  await until(() => comments()[0].isOutdated);
  expect(comments()[0].code).toEqual(['5']);
});

test('comments that a rewind returns join the new ones, and what was sent stays as it was', async () => {
  const { main, window } = await launchIn('seq 9 > a');
  const { review, comments, write } = await open(window);
  const first = write(1, ['1'], 'One');
  const [sent] = window.editor.content.attachments;
  await window.turn('Look');
  await apply(window, messageAt(window, 'Look'));
  write(2, ['2'], 'Two');
  review.commenting.change(first, { text: 'One!' });
  await until(() => window.editor.isSaved);

  expect(comments().map(({ text }) => text)).toEqual(['One!', 'Two']);
  const [chip, ...others] = window.editor.content.attachments;
  expect(others).toEqual([]);
  expect(main.parts.attachments.get(chip.id).content.comments).toEqual(comments());
  expect(main.parts.attachments.get(sent.id).content.comments).toMatchObject([{ text: 'One' }]);
});

test('a comment waits out a full disk', async () => {
  const { main, window } = await launchIn('seq 9 > a');
  const { write } = await open(window);
  main.setReadOnly(true);
  write(1, ['1'], 'Kept');
  await until(() => window.editor.state.getState().refusal);
  main.setReadOnly(false);
  await until(() => window.editor.isSaved);
  const [{ id }] = window.editor.content.attachments;
  expect(main.parts.attachments.get(id).content.comments).toMatchObject([{ text: 'Kept' }]);
});

test('the scope and what was viewed are kept, until the file changes again', async () => {
  const { main, scratch, window } = await launchIn(
    `echo a > a; ${commitAll}; git branch base; echo b >> a`,
  );
  await window.turn('!touch b');
  const first = await open(window, { scope: { kind: 'uncommitted' } });
  first.review.setViewed(first.files()[0], true);
  await until(() => main.rows("SELECT 1 FROM reviews WHERE viewed != '[]'").length);

  const { review, files } = await open(await (await main.restart()).window(window.editor.id));
  const isViewed = () => review.state.getState().viewed.has(viewedKeyOf(files()[0]));
  expect(review.state.getState().scope).toEqual({ kind: 'uncommitted' });
  expect(isViewed()).toBe(true);
  sh(scratch, 'echo c >> a');
  await until(() => !isViewed());
});

test('one refresh runs at a time, and none once the panel is closed', async () => {
  const { main, window } = await launchIn(`echo a > a; ${commitAll}`);
  const { review, close } = await open(window);
  const asked = vi.spyOn(window.stores.connection, 'once');
  const listings = () => asked.mock.calls.filter(([name]) => name === 'listChanges').length;
  for (let count = 0; count < 5; count++) review.listings.refresh();
  expect(listings()).toBe(1);
  close();
  await Promise.all(asked.mock.results.map(({ value }) => value));

  const spawn = vi.spyOn(main.parts.hosts.local, 'spawn');
  window.stores.changeSummaries.refresh();
  review.listings.refresh();
  await window.wire.drained();
  expect([listings(), spawn.mock.calls.length]).toEqual([1, 0]);
});

test.each([
  ['new|a|}||b|}||c|}', 5],
  ['b|}||a|}||c|}', 1],
  ['a|}||x|y|z|}', undefined],
])('a comment on the brace after b, in %s, is at %s', (later, start) => {
  const linesOf = (text) => parseDiff(signed(' ', text.replaceAll('|', '\n')));
  const anchor = anchorOf(linesOf('a|}||b|}||c|}'), { start: 4, end: 5 });
  expect(locate(linesOf(later), anchor)?.start).toBe(start);
});
