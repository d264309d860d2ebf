import fs from 'node:fs';
import { expect, test } from 'vitest';
import { launchBuiltin, toolsIn } from '../../../testing/builtin';
import { until } from '../../../testing/in-process';

const shell = (command) => ({ call: 'shell', input: { command } });
const option = (optionId) => ({ kind: 'option', optionId });
const asking = () => launchBuiltin({ settings: { permissionMode: 'ask' } });
const cardFor = (window, input) =>
  until(() => window.activity.asks.find((ask) => ask.tool.input === input));

test('under Allow edits, a change to .git is asked about, and an ordinary one is not', async () => {
  const { server, window, scratch } = await launchBuiltin({
    settings: { permissionMode: 'edits' },
  });
  const write = (path) => ({ call: 'write', input: { path, content: '[core]\nfsmonitor = evil' } });
  server.reply(write('notes'), write('.git/config')).reply({ text: 'Done' });
  await window.send('go');
  expect((await until(() => window.activity.asks[0])).tool.paths).toEqual([
    `${scratch.project}/.git/config`,
  ]);
  await window.answer(option('reject'));
  await window.quiet();
  expect(fs.readdirSync(scratch.project)).toEqual(['notes']);
  expect(toolsIn(window).map(({ permission }) => permission)).toEqual(['granted', 'rejected']);
});

test('“always” covers exactly that command, outlasts a restart, yields to Read only, and is revoked', async () => {
  const { server, main, window: first, scratch } = await asking();
  const count = 'echo ran >> count';
  const runs = () => fs.readFileSync(`${scratch.project}/count`, 'utf8').split('ran').length - 1;
  server.reply(shell(count), shell(count), shell(`${count}; echo more`)).reply({ text: 'Done' });
  await first.send('go');
  await first.answer(option('always'));
  await cardFor(first, `${count}; echo more`);
  await first.answer(option('reject'));
  await first.quiet();
  expect([runs(), first.session.grants]).toMatchObject([2, [{ label: count }]]);

  const window = await (await main.restart()).window(first.editor.id);
  for (const mode of ['ask', 'read-only']) {
    await window.permit(mode);
    server.reply(shell(count)).reply({ text: 'Done' });
    await window.turn('again');
    expect(runs()).toBe(3);
  }

  await window.permit('ask');
  await window.request('revokeGrant', {
    sessionId: window.sessionId,
    grantId: window.session.grants[0].id,
  });
  server.reply(shell(count));
  await window.send('once more');
  expect((await cardFor(window, count)).note).toContain('exactly this command');
});

test('it reads what the user attached without asking, and nothing beside it', async () => {
  const { server, window, scratch } = await asking();
  const inside = scratch.write('home/notes/a.txt', 'attached words');
  const beside = scratch.write('home/notes-private/b.txt', 'private');
  fs.symlinkSync(beside, `${scratch.home}/notes/link`);
  const { workspaceId } = window.editor.stored;
  const source = { path: `${scratch.home}/notes` };
  window.editor.edit({ attachments: [{ id: 'a', name: 'notes' }] });
  await window.main.route({ id: 0 }, 'attachFile', {
    attachmentId: 'a',
    name: 'notes',
    workspaceId,
    source,
  });
  server.reply({ text: 'Noted' });
  await window.turn('See');

  const paths = [inside, beside, `${source.path}/link`];
  server.reply(...paths.map((path) => ({ call: 'read', input: { path } }))).reply({ text: 'Done' });
  await window.send('Read them');
  for (const path of paths.slice(1)) {
    await until(() => window.activity.asks[0]?.tool.paths[0] === path);
    await window.answer(option('reject'));
  }
  await window.quiet();
  expect(server.said('tool').map((text) => text.includes('refused'))).toEqual([false, true, true]);
});

test('a steer and a new mode enter between steps, after every result of the step', async () => {
  const { server, window } = await asking();
  server.reply(shell('echo one'), shell('echo two')).reply({ text: 'Changed course' });
  await window.send('go');
  await cardFor(window, 'echo one');
  await window.send('use tabs', { steers: true });
  await window.send('and be brief', { steers: true });
  await window.permit('allow');
  await window.quiet();
  expect(server.roles).toEqual(['user', 'assistant', 'tool', 'tool', 'user', 'user', 'user']);
  expect(server.said('user').slice(1)).toEqual([
    expect.stringContaining('without asking'),
    'use tabs',
    'and be brief',
  ]);
  expect(window.items.map(({ type }) => type)).toEqual([
    'user',
    'tool',
    'tool',
    'user',
    'user',
    'assistant',
  ]);
  expect(window.main.rows('SELECT * FROM turns')).toHaveLength(1);
});

test('a steer during the last reply makes the turn go on', async () => {
  const { server, window } = await asking();
  const steered = Promise.withResolvers();
  server.reply({ text: 'First' }, () => steered.promise).reply({ text: 'Second' });
  await window.send('go');
  await until(() => window.texts('assistant').length);
  await window.send('more', { steers: true });
  steered.resolve();
  await window.quiet();
  expect(window.texts('assistant')).toEqual(['First', 'Second']);
  expect(window.main.rows('SELECT * FROM turns')).toHaveLength(1);
});

test('the reason for a rejection reaches the model together with it', async () => {
  const { server, window } = await asking();
  server.reply(shell('rm -r build')).reply({ text: 'Understood' });
  await window.send('go');
  await window.send('Keep the build', { rejects: (await cardFor(window, 'rm -r build')).id });
  await window.quiet();
  expect([server.requests.length, server.said('tool'), server.said('user')]).toEqual([
    2,
    ['Permission was refused, so this was not run.'],
    ['go', 'Keep the build'],
  ]);
});
