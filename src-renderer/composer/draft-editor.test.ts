import { expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';

test('New, twenty times, opens the same draft and creates nothing', async () => {
  const { main, window, agent } = await launch();
  window.type('half a thought');
  const { editor } = window;
  await Promise.all(Array.from({ length: 20 }, () => window.stores.commands.byId['new-session']()));
  expect(window.editor).toBe(editor);
  expect(window.text).toBe('half a thought');
  expect([...main.rows('SELECT id FROM sessions'), ...agent.seen('start')]).toEqual([]);
});

test('on a first send the draft becomes the session’s, and New waits for that', async () => {
  const { window } = await launch();
  const { editor } = window;
  window.choose({ agent: 'scripted' });
  const release = window.wire.hold('begin', 'request');
  void window.send('start');
  window.type('next');
  const opening = window.stores.navigation.newSession();
  await window.wire.drained();
  release();
  await opening;

  expect(window.editor).not.toBe(editor);
  expect(window.editor.content).toMatchObject({ text: '', profile: { agent: 'scripted' } });
  expect(editor.content.text).toBe('next');
  expect(editor.stored.sessionId).not.toBeNull();
});

test('a refused send gives back what it captured, the sends behind it and the later keys', async () => {
  const { main, window } = await launch();
  void window.send('!');
  void window.send('second');
  window.type('third');
  await window.editor.flush();
  expect(window.text).toBe('!\n\nsecond\n\nthird');
  expect(main.parts.drafts.get(window.editor.id).content.text).toBe(window.text);
  expect(window.editor.state.getState().refusal).toContain('Type a command');
});

test('a save that fails says so at once, keeps the text, and is retried', async () => {
  const { main, window, agent } = await launch();
  main.setReadOnly(true);
  await window.send('not yet');
  expect(window.editor.state.getState().saveProblem).toContain('read-only');
  expect(window.text).toBe('not yet');

  main.setReadOnly(false);
  await until(() => window.editor.isSaved);
  expect(main.parts.drafts.get(window.editor.id).content.text).toBe('not yet');
  expect([window.editor.state.getState().saveProblem, ...agent.texts]).toEqual([null]);
});

test('Keep for later sets the draft aside, and it can be sent from there', async () => {
  const { main, window, agent } = await launch();
  const { navigation } = window.stores;
  window.type('someday');
  const kept = window.editor;
  await window.stores.drafting.keepForLater(kept);
  expect(window.text).toBe('');
  window.type('today');

  await navigation.open({ draftId: kept.id });
  await window.turn();
  expect(agent.texts).toEqual(['someday']);
  expect(main.parts.drafts.summaries()).toMatchObject([
    { preview: 'today', role: 'active', sessionId: null },
  ]);
});

test.each([
  ['draft', 'A'],
  ['copy', 'B'],
  ['both', 'A\n\nB'],
])('resolving a conflict with “%s” brings both windows to that text', async (keep, text) => {
  const { main, window: first } = await launch();
  const second = await main.window();
  first.type('A');
  second.type('B');
  const copy = await until(() => first.editor.stored.conflicts[0]);
  expect(await first.editor.resolveConflict(copy, keep)).toBe(true);
  await until(() => first.text === text && second.text === text);
  expect(main.rows('SELECT id FROM conflict_copies')).toEqual([]);
});

test('moving the caret in one window makes no conflict in another, and returns after a crash', async () => {
  const { main, window: first } = await launch();
  const second = await main.window();
  first.type('abc');
  await until(() => second.text === 'abc');
  second.editor.moveCaret(1);
  first.type('d');
  await Promise.all([first.editor.flush(), second.editor.flush()]);
  first.editor.moveCaret(2);
  await first.editor.flush();

  const restored = await (await main.crash()).window(null);
  expect(restored.editor.stored).toMatchObject({
    content: { text: 'abcd', caret: 2 },
    conflicts: [],
  });
});

test('the agent gets exactly what was typed', async () => {
  const { window, agent } = await launch();
  const texts = [
    '  indented\t\u00a0 “quotes” -- $HOME `x` 🧑‍💻 \u0000\n\n',
    ' !not a command',
    '![alt](a.png)',
  ];
  for (const text of texts) await window.turn(text);
  expect(agent.texts).toEqual(texts);
});

test('text past the limit is refused by main too, and the draft stays as it was', async () => {
  const { main, window } = await launch();
  window.type('fits');
  await window.editor.flush();
  window.type('x'.repeat(1_000_000));
  expect(await window.editor.flush()).toBe(false);
  expect(window.editor.state.getState().saveProblem).toContain('1,000,000');
  expect(main.parts.drafts.get(window.editor.id).content.text).toBe('fits');
});
