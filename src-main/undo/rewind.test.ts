import fs from 'node:fs';
import { expect, test } from 'vitest';
import { launchBuiltin } from '../../testing/builtin';
import { contentsOf, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import {
  apply,
  cardsIn,
  launchIn,
  messageAt,
  preview,
  turnAt,
  undoRewind,
} from '../../testing/undo';
import { exportSession } from '../library/transfer/export';

const edit = (line, word) => `!sed -i 's/^${line}$/${word}/' list`;
const lastPrompt = (agent) => JSON.stringify(agent.prompts.at(-1));

test('a rewind takes out each turn’s own lines, and can be undone until the next send', async () => {
  const { scratch, main, window, read } = await launchIn('seq 30 > list');
  await window.turn(edit(2, 'kept'));
  await window.turn(edit(7, 'first'));
  sh(scratch, edit(12, 'user').slice(1));
  await (await main.window()).turn(edit(17, 'other'));
  await window.turn(`${edit(22, 'undone')}`);
  await window.turn(`${edit('first', 'second')}; mkdir new; touch new/file`);
  await apply(window, turnAt(window, 'undo', 2));
  const [before, items] = [contentsOf(scratch.project), window.items];

  window.type('typed');
  await apply(window, messageAt(window, edit(7, 'first')));
  expect(read('list').match(/[a-z]+/g)).toEqual(['kept', 'user', 'other']);
  expect(fs.readdirSync(scratch.project)).toEqual(['list']);
  expect(window.texts('user')).toEqual([edit(2, 'kept')]);
  expect(window.items.at(-1)).toMatchObject({ type: 'rewind', messages: 3, count: 2 });
  expect(window.text).toBe(`typed\n\n${edit(7, 'first')}`);

  await undoRewind(window);
  expect(contentsOf(scratch.project)).toEqual(before);
  expect([window.items, window.text]).toEqual([
    items.map((item) => expect.objectContaining({ type: item.type })),
    'typed',
  ]);
  expect(cardsIn(window).map(({ undone }) => undone)).toEqual([0, 0, 1, 0]);

  await apply(window, messageAt(window, edit(7, 'first')), { skipped: 'all' });
  expect(contentsOf(scratch.project)).toEqual(before);
  await window.turn();
  await undoRewind(window);
  expect(window.stores.toasts.state.getState().toasts).toMatchObject([
    { text: expect.stringContaining('moved on') },
  ]);
});

test('taking back a rewind whose checkpoints are gone names the files that stay undone', async () => {
  const { window, read } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  await apply(window, messageAt(window, '!echo b > a'));
  await window.stores.settings.clearCheckpoints(window.session.workspaceId);

  await undoRewind(window);
  expect([read('a'), window.texts('user')]).toEqual(['a\n', ['!echo b > a']]);
  expect(window.texts('notice')).toEqual([
    'The rewind was undone. These files were left alone:\na: Its checkpoints are not kept',
  ]);
});

test('rewound turns can be read, and search, export, fork and briefings leave them out', async () => {
  const { scratch, main, window, agent } = await launchIn('echo a > a');
  await window.turn('apples');
  await window.turn('!echo kept > a');
  await window.turn('quinces');
  const rewound = agent.prompts.at(-1).sessionId;
  await apply(window, messageAt(window, 'quinces'));
  const { sessionId } = window;
  const { position } = window.stores.transcript.state.getState().items.at(-1);
  const held = await window.stores.undoing.readRewound({ sessionId, position, after: 0 });
  expect(held.items.map(({ body }) => body.text)).toEqual(['quinces', 'echo: quinces']);

  expect((await window.request('searchSessions', { query: 'quinces' })).value).toEqual([]);
  expect((await window.request('findInSession', { sessionId, phrase: 'quinces' })).value).toEqual(
    [],
  );
  for (const format of ['markdown', 'jsonl']) {
    await exportSession(main.parts, sessionId, format, `${scratch.root}/${format}`);
    expect(fs.readFileSync(`${scratch.root}/${format}`, 'utf8')).toMatch(/^(?!.*quinces).*apples/s);
  }
  expect(fs.readFileSync(`${scratch.root}/markdown`, 'utf8')).toContain('a (edited, +1 -1)');
  const fork = (await window.request('forkSession', { sessionId, position })).value;
  const copied = main.parts.journal.page(fork.id).items.map(({ body }) => body);
  expect(JSON.stringify(copied)).not.toContain('quinces');
  expect(copied.at(-1)).toMatchObject({
    type: 'changes',
    files: [{ path: 'a', added: 1 }],
    canUndo: false,
  });

  window.editor.edit({ text: '' });
  await window.turn('medlars');
  expect(agent.prompts.at(-1).sessionId).not.toBe(rewound);
  expect(lastPrompt(agent)).toMatch(/^(?!.*quinces).*apples/s);
});

test('a list of changed files comes back from an export, with no Undo', async () => {
  const { scratch, main, window } = await launchIn('echo a > a');
  await window.turn('!seq 3 > a');
  const [{ files }] = cardsIn(window);
  await apply(window, turnAt(window, 'undo'));
  await exportSession(main.parts, window.sessionId, 'jsonl', `${scratch.root}/out.jsonl`);

  const other = await launchIn(':');
  other.main.desktop.chooseSessionFiles = async () => [`${scratch.root}/out.jsonl`];
  await other.window.request('importSessions');
  const bodies = other.main.parts.journal.page(window.sessionId).items.map(({ body }) => body);
  expect(bodies.slice(-2)).toMatchObject([
    { type: 'changes', files, added: 3, removed: 1, canUndo: false },
    { paths: ['a'] },
  ]);
});

test('undoing a rewind gives the agent its own session back', async () => {
  const { window, agent } = await launchIn(':');
  agent.plan({ continuity: 'resume' });
  await window.turn('one');
  await window.turn('two');
  await apply(window, messageAt(window, 'two'));
  await undoRewind(window);
  await window.turn('three');
  expect(new Set(agent.prompts.map(({ sessionId }) => sessionId)).size).toBe(1);
  expect(lastPrompt(agent)).not.toContain('<context>');
});

test('it stops the running turn, holds the queue, undoes that turn too, and spares background processes', async () => {
  const { scratch, window } = await launchIn('echo a > a');
  await window.turn('!sleep 600 & echo started');
  await window.send('!echo b > a; touch began; sleep 600');
  await until(() => fs.existsSync(`${scratch.project}/began`));
  await window.send('queued');
  const { files, target } = await preview(window, { kind: 'rewind' });
  expect(files.map(({ path }) => path)).toEqual(['a', 'began']);

  await apply(window, target);
  expect([...contentsOf(scratch.project)]).toEqual([['a', '644 a\n']]);
  expect(window.operations('held')).toMatchObject([{ message: { text: 'queued' } }]);
  expect(window.activity.processes).toHaveLength(1);
});

test('a file that the running turn changed after the list was shown is not taken unseen', async () => {
  const { scratch, window, read } = await launchIn('echo a > a');
  await window.send(
    '!touch ~/began; until [ -e ~/go ]; do sleep 0.02; done; echo b > a; sleep 600',
  );
  await until(() => fs.existsSync(`${scratch.home}/began`));
  const { files, target } = await preview(window, { kind: 'rewind' });
  scratch.write('home/go', '');
  await until(() => read('a') === 'b\n');

  const request = { sessionId: window.sessionId, target, shown: [], skipped: [], forced: [] };
  expect((await window.stores.undoing.apply(request)).message).toContain('More files');
  expect([files, read('a')]).toEqual([[], 'b\n']);
  await apply(window, target);
  expect(read('a')).toBe('a\n');
});

test('a steered message rewinds with its whole turn, and attachments return', async () => {
  const { window, agent } = await launchIn(':');
  agent.plan({ steering: 'push' });
  agent.on('start', { say: 'Working.' }, { gate: 'steered' });
  const attachments = [{ id: 'note', name: 'note.txt' }];
  window.editor.edit({ attachments });
  await window.request('attachText', { attachmentId: 'note', name: 'note.txt', text: 'A note' });
  await window.send('start');
  await window.status('running');
  await window.send('also this', { steers: true });
  await until(() => window.items.some(({ isSteered, confirmed }) => isSteered && confirmed));
  await apply(window, messageAt(window, 'also this'));
  expect(window.items).toMatchObject([{ type: 'rewind', messages: 1 }]);
  expect(window.editor.content).toMatchObject({ text: 'start\n\nalso this', attachments });
});

test('it names the turns that have no checkpoint', async () => {
  const { scratch, window } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  await window.stores.settings.change(['projects', `${scratch.project}/`, 'checkpoints'], false);
  await window.turn('!touch unseen');
  expect(await preview(window, messageAt(window, '!echo b > a'))).toMatchObject({
    files: [{ path: 'a' }],
    notes: [expect.stringContaining('“!touch unseen”')],
  });
});

test('the built-in agent’s context is cut there, with every summary that saw a rewound turn', async () => {
  const { server, scratch, window } = await launchBuiltin();
  scratch.write('orchard/fruit', 'pear\n');
  const read = { call: 'read', input: { path: 'fruit' } };
  server
    .reply(read)
    .reply({ call: 'edit', input: { path: 'fruit', oldText: 'pear', newText: 'plum' } })
    .reply({ text: 'Edited.' });
  await window.turn('apples');
  server
    .reply({ call: 'shell', input: { command: 'touch made' } })
    .reply({ text: 'Quinces made.' });
  await window.turn('quinces');
  server.reply({ text: 'A summary of quinces.' });
  await window.turn('/compact');
  expect(cardsIn(window).map(({ files }) => files[0].path)).toEqual(['fruit', 'made']);
  await apply(window, turnAt(window, 'undo', 0));

  await apply(window, messageAt(window, 'quinces'));
  expect([...contentsOf(scratch.project)]).toEqual([['fruit', '644 pear\n']]);
  window.editor.edit({ text: '' });
  await window.turn('medlars');
  expect(JSON.stringify(server.requests.at(-1).body)).not.toMatch(/quinces|touch made/i);
  expect(server.roles.slice(0, 6)).toEqual([
    'user',
    'assistant',
    'tool',
    'assistant',
    'tool',
    'assistant',
  ]);
  expect(server.said('user').join()).toMatch(/apples.*undid.*fruit.*medlars/s);
});

test('an agent that was only told of a rewound turn forgets it too', async () => {
  const { server, scratch, window } = await launchBuiltin();
  scratch.agent.plan({ continuity: 'resume' });
  const ask = (agent, text) => (window.choose({ agent }), window.turn(text));
  await ask('builtin', 'apples');
  await ask('scripted', 'pears');
  await ask('scripted', 'quinces');
  await ask('builtin', 'plums');
  await apply(window, messageAt(window, 'quinces'));
  window.editor.edit({ text: '' });
  await ask('builtin', 'medlars');
  expect(JSON.stringify(server.requests.at(-1).messages)).toMatch(
    /^(?!.*(quinces|plums)).*apples.*pears.*medlars/s,
  );
});
