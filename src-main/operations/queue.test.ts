import { expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';

const texts = (operations) => operations.map(({ message }) => message.text);

async function withQueue(...steps) {
  const launched = await launch();
  const { window, agent } = launched;
  agent.on('long', { say: 'working' }, ...steps);
  await window.send('long');
  await until(() => window.texts('assistant').length > 0);
  for (const text of ['a', 'b', 'c']) await window.send(text);
  return { ...launched, queued: () => window.operations('queued') };
}

test('queued messages go in order, whichever page is open', async () => {
  const { window, agent } = await withQueue({ gate: 'done' });
  await window.stores.navigation.newSession();
  agent.open('done');
  await expect.poll(() => agent.texts).toEqual(['long', 'a', 'b', 'c']);
});

test('they can be reordered, removed and put back', async () => {
  const { window, agent, queued } = await withQueue({ gate: 'done' });
  await window.act(queued()[2], 'move-up');
  const removed = await window.act(queued()[0], 'remove');
  agent.open('done');
  await window.quiet();
  expect(agent.texts).toEqual(['long', 'c', 'b']);
  expect(await window.act(removed, 'undo')).toMatchObject({ phase: 'held' });
});

test('one being edited waits, and its edit survives a crash', async () => {
  const { main, window, agent, queued } = await withQueue({ gate: 'done' });
  window.type('in the Composer');
  const { editDraftId } = await window.act(queued()[0], 'edit');
  const editing = await main.window(editDraftId);
  editing.type(' edited');
  await editing.editor.flush();
  agent.open('done');
  await window.status('idle');
  expect(agent.texts).toEqual(['long']);

  const back = await (await main.crash()).window(window.editor.id);
  await back.quiet();
  await back.act(await back.act(back.operations('held')[0], 'save-edit'), 'continue');
  await back.quiet();
  expect(agent.texts).toEqual(['long', 'a edited']);
  expect(back.text).toBe('in the Composer');
});

test('Send now stops the turn, goes first, and holds the rest', async () => {
  const { window, agent, queued } = await withQueue({ untilCancelled: true });
  await window.act(queued()[1], 'send-now');
  await window.quiet();
  expect(agent.texts).toEqual(['long', 'b']);
  expect(texts(window.operations('held'))).toEqual(['a', 'c']);
});

test('after a Stop they are all held, and a later message passes them', async () => {
  const { window, agent } = await withQueue({ untilCancelled: true });
  await window.stop();
  await window.turn('later');
  expect(agent.texts).toEqual(['long', 'later']);
  expect(texts(window.operations('held'))).toEqual(['a', 'b', 'c']);
});

test('after a failure they are all held', async () => {
  const { window, agent } = await withQueue({ gate: 'fail' }, { error: 'broken' });
  agent.open('fail');
  await window.quiet();
  expect(texts(window.operations('held'))).toEqual(['a', 'b', 'c']);
});

test('after a crash they are held, and Continue sends them under the same ids', async () => {
  const { main, agent, queued } = await withQueue({ gate: 'never' });
  const ids = queued().map(({ id }) => id);
  const back = await (await main.crash()).window(null);
  await back.quiet();
  expect(agent.texts).toEqual(['long']);

  await Promise.all(back.operations('held').map((held) => back.act(held, 'continue')));
  await back.quiet();
  expect(agent.texts).toEqual(['long', 'a', 'b', 'c']);
  expect(back.operations('accepted').map(({ id }) => id)).toEqual(ids);
});

test('the 101st is refused, and stays in the Composer', async () => {
  const { window } = await withQueue({ untilCancelled: true });
  for (let count = 3; count < 100; count++) await window.send(`filler ${count}`);
  await window.send('one too many');
  expect(window.text).toBe('one too many');
  expect(window.editor.state.getState().refusal).toContain('100 messages');
});

test('a snapshot of an unknown version is kept untouched, and not run', async () => {
  const { main, agent, queued } = await withQueue({ gate: 'never' });
  const [{ id }] = queued();
  main.parts.database.run(
    "UPDATE operations SET snapshotVersion = 2, snapshot = 'future' WHERE id = ?",
    id,
  );
  const before = main.rows('SELECT * FROM operations WHERE id = ?', id);

  const back = await (await main.crash()).window(null);
  await back.send('next');
  await until(() => agent.texts.includes('next'));
  expect(await back.act(back.operations('queued')[0], 'send-now')).toBeNull();
  expect(back.main.rows('SELECT * FROM operations WHERE id = ?', id)).toEqual(before);
  expect(agent.texts).toEqual(['long', 'next']);
});

test('Remove while the agent starts closes it, and Remove after acceptance is a Stop', async () => {
  const { window, agent, scratch } = await launch();
  agent.plan({ start: [{ gate: 'start' }] });
  await window.send('unwanted');
  await until(() => agent.seen('initialize').length > 0);
  await window.act(window.operations('starting')[0], 'remove');
  await window.quiet();
  expect([...scratch.processes(), ...agent.texts]).toEqual([]);

  agent.on('too late', { stream: 'x' });
  await window.send('too late');
  const [starting] = window.operations('starting');
  agent.open('start');
  await until(() => window.operations('accepted').length > 0);
  await window.act(starting, 'remove');
  await window.status('stopped');
});

test('an agent that dies with no receipt leaves the message unknown', async () => {
  const { window, agent } = await launch();
  agent.on('risky', { exit: 1 });
  await window.turn('risky');
  const [unknown] = window.operations('unknown');
  expect(await window.act(unknown, 'retry', { profile: window.editor.content.profile })).toBeNull();
  expect(await window.act(unknown, 'dismiss')).toMatchObject({ phase: 'dismissed' });
  expect(window.texts('user')).toEqual(['risky']);
});
