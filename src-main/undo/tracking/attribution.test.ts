import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { versionOf } from '#contract/review';
import { commitAll, contentsOf, sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import {
  apply,
  cardsIn,
  cautions,
  launchIn,
  limited,
  messageAt,
  preview,
  turnAt,
  turnWithPause,
  undoRewind,
} from '../../../testing/undo';
import { totalsOf } from './change-cards';

const list = `seq -f 'line %g' 30 > list; ${commitAll}`;
const agentsEdit = { edit: 'list', from: 'line 2\n', to: 'agent\n' };
const usersEdit = "sed -i 's/^line 25$/user/' list";
const changedLines = (text) => text.split('\n').filter((line) => !/^(line \d+)?$/.test(line));
const pathsOf = (files) => files.map(({ path }) => path);
const everyCommandIsLong = limited({ shortCommandMs: 0 });

describe.each(['local', 'ssh'])('%s', (where) => {
  test.for([
    ['an edit', agentsEdit],
    ['a command', { command: "sed -i 's/^line 2$/agent/' list" }],
  ])('what the user saves while %s waits for permission stays', async ([, call]) => {
    const { scratch, window, agent, read } = await launchIn(list, { where });
    agent.on('go', { ...call, asks: true });
    await window.send('go');
    await until(() => window.activity.asks[0]);
    sh(scratch, `echo mine > notes; ${usersEdit}`);
    await window.answer({ kind: 'option', optionId: 'allow_once' });
    await window.quiet();

    const [card] = cardsIn(window);
    expect(card.files).toEqual([{ path: 'list', kind: 'edited', added: 1, removed: 1 }]);
    expect(pathsOf(card.others.files)).toEqual(['list', 'notes']);
    await apply(window, turnAt(window, 'undo'));
    expect([read('notes'), changedLines(read('list'))]).toEqual(['mine\n', ['user']]);
    await apply(window, turnAt(window, 'redo'));
    expect(changedLines(read('list'))).toEqual(['agent', 'user']);
  });
});

test.for([
  ['after it', [agentsEdit], []],
  ['before it', [], [agentsEdit]],
  ['after one that reports no diff', [{ ...agentsEdit, reports: false }], []],
  ['between two', [agentsEdit], [{ edit: 'list', from: 'line 9\n', to: 'more\n' }]],
])(
  'Undo takes an edit call’s line, and not one that the user wrote %s',
  async ([, before, after]) => {
    const launched = await launchIn(list);
    const { scratch, window, read } = launched;
    await turnWithPause(launched, before, () => sh(scratch, usersEdit), after);
    await apply(window, turnAt(window, 'undo'));
    expect(changedLines(read('list'))).toEqual(['user']);
  },
);

test('a file that the user saves while the agent only runs ls is no change of the turn’s, and Rewind leaves it', async () => {
  const launched = await launchIn(list);
  const { scratch, window, read } = launched;
  await turnWithPause(launched, [{ command: 'ls' }], () => sh(scratch, 'echo mine > notes'));
  expect(cardsIn(window)).toMatchObject([{ count: 0, others: { files: [{ path: 'notes' }] } }]);
  expect(window.session).toMatchObject({ added: 0, removed: 0 });
  await apply(window, messageAt(window, 'go'));
  expect(read('notes')).toBe('mine\n');
});

test('others’ changes can be reverted by choice, and brought back', async () => {
  const launched = await launchIn(list);
  const { scratch, window, read } = launched;
  await turnWithPause(launched, [agentsEdit], () => sh(scratch, usersEdit));
  const ofOthers = (kind) => ({ ...turnAt(window, kind), ofOthers: true });
  expect(await cautions(window, ofOthers('undo'))).toEqual({
    list: 'Changed by others during the turn',
  });

  await apply(window, ofOthers('undo'), { tick: 'all' });
  expect(changedLines(read('list'))).toEqual(['agent']);
  expect(cardsIn(window)).toMatchObject([
    { hasUndone: false, others: { files: [{ isUndone: true }] } },
  ]);
  await apply(window, ofOthers('redo'));
  expect(changedLines(read('list'))).toEqual(['agent', 'user']);
});

test('what a rewind took out of the files can be brought back after a later message', async () => {
  const { scratch, window } = await launchIn(list);
  await window.turn('!echo first > made');
  await window.turn('!echo second >> made; rm list');
  const after = contentsOf(scratch.project);
  await apply(window, messageAt(window, '!echo first > made'));
  window.editor.edit({ text: '', caret: 0 });
  await window.turn('something else');

  const { position } = window.stores.transcript.state
    .getState()
    .items.find(({ body }) => body.type === 'rewind');
  await undoRewind(window);
  expect(contentsOf(scratch.project)).not.toEqual(after);
  await apply(window, { kind: 'redo', rewindAt: position });
  expect(contentsOf(scratch.project)).toEqual(after);
});

test('a turn with no tool calls has no changes of its own when another session writes a file', async () => {
  const launched = await launchIn(list);
  const { main, window } = launched;
  await turnWithPause(launched, [{ say: 'Thinking.' }], async () => {
    const writer = await main.window();
    await writer.send('!echo theirs > shared');
    await until(() => cardsIn(writer).length > 0);
    expect(await cautions(writer, turnAt(writer, 'undo'))).toEqual({ shared: null });
  });
  expect(cardsIn(window)).toMatchObject([{ count: 0, others: { files: [{ path: 'shared' }] } }]);
});

test('what is written while commands of two sessions run is uncertain in both', async () => {
  const { scratch, main, window, agent } = await launchIn(list);
  agent.on('one', { command: 'touch ~/one', until: 'written' });
  agent.on('two', { command: 'touch ~/two', until: 'written' });
  await window.send('one');
  const other = await main.window();
  await other.send('two');
  await until(() => [window, other].every(({ items }) => items.at(-1)?.status === 'in_progress'));
  sh(scratch, 'touch whose');
  agent.open('written');
  for (const one of [window, other]) {
    await until(() => cardsIn(one).length > 0);
    expect(await cautions(one, turnAt(one, 'undo'))).toEqual({
      whose: 'Changed while another session was working here too',
    });
  }
});

test('during a long command, only a file that it names is the turn’s, and one tick takes the group', async () => {
  const { scratch, window, agent, read } = await launchIn(
    `echo 'echo built > out; sed -i "s/^line 9$/generated/" list' > build; ${list}`,
    everyCommandIsLong,
  );
  const command = 'sh build > log';
  const group = 'Changed while `sh build > log` ran';
  agent.on('go', { ...agentsEdit, asks: true }, { command, asks: true });
  await window.permit('allow');
  await window.turn('go');

  expect((await preview(window, turnAt(window, 'undo'))).files).toMatchObject([
    { path: 'out', caution: group, group },
    { path: 'list', caution: null, rest: { group } },
    { path: 'log', caution: null },
  ]);
  expect(cardsIn(window)[0].files.map(({ doubt }) => doubt)).toEqual([group, undefined, group]);
  await until(() => window.session.uncertainFiles === 2);

  await apply(window, turnAt(window, 'undo'));
  expect([changedLines(read('list')), read('out')]).toEqual([['generated'], 'built\n']);
  await apply(window, turnAt(window, 'redo'));
  await apply(window, turnAt(window, 'undo'), { group });
  expect(sh(scratch, 'git status --porcelain')).toBe('');
});

test('a command’s word for a folder does not name what the user saves in that folder', async () => {
  const { scratch, window, agent } = await launchIn(
    'mkdir test; touch test/old',
    everyCommandIsLong,
  );
  agent.on('go', { command: 'echo npm test', until: 'saved' });
  await window.send('go');
  await until(() => window.items.at(-1)?.status === 'in_progress');
  sh(scratch, 'echo mine > test/new');
  agent.open('saved');
  await window.quiet();
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    'test/new': expect.any(String),
  });
});

test('a file that mv or tar gives an old mtime is dated by its ctime', async () => {
  const { scratch, window, agent } = await launchIn(
    'touch a; touch -d 2020-01-01 ../old; tar -cf ../old.tar -C .. old',
  );
  agent.on('go', { command: 'tar -xf ../old.tar', asks: true });
  await window.permit('allow');
  await window.turn('go');
  await apply(window, turnAt(window, 'undo'));
  expect(fs.readdirSync(scratch.project)).toEqual(['a']);
});

test('an edit through a link is the turn’s', async () => {
  const { window, agent, read } = await launchIn(`${list}; ln -s list alias`);
  agent.on('go', { ...agentsEdit, edit: 'alias' });
  await window.turn('go');
  await apply(window, turnAt(window, 'undo'));
  expect(changedLines(read('list'))).toEqual([]);
});

test('a call that is announced only after it ran owns the files that it names', async () => {
  const { window, agent } = await launchIn(list);
  agent.on('go', { work: 'touch named; sh -c "touch un""named"' });
  await window.turn('go');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    named: null,
    unnamed: 'Changed around the time of a tool call',
  });
});

test('with an agent that announces no calls, every change is uncertain', async () => {
  const launched = await launchIn(list);
  const { scratch, window } = launched;
  await turnWithPause(launched, [{ say: 'Working.' }], () => sh(scratch, 'touch whose'));
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    whose: expect.stringContaining('reports no tool calls'),
  });
});

test('what is written while a background command of the session runs is uncertain', async () => {
  const launched = await launchIn(list);
  const { scratch, window } = launched;
  const steps = [{ run: ['sleep', '600'] }, { command: 'true' }];
  await turnWithPause(launched, steps, () => sh(scratch, 'touch whose'));
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    whose: 'Changed while `sleep 600` ran in the background',
  });
});

test('a rename is one change, also when ignored files moved with it', async () => {
  const { scratch, window } = await launchIn(
    `echo __pycache__ > .gitignore; mkdir -p old/__pycache__; seq 9 > old/a.py; touch old/__pycache__/a.pyc; ${commitAll}`,
  );
  await window.turn('!mv old new');
  expect(cardsIn(window)).toMatchObject([
    { count: 1, files: [{ path: 'new/a.py', oldPath: 'old/a.py', added: 0 }], uncovered: [] },
  ]);
  expect((await preview(window, turnAt(window, 'undo'))).files).toMatchObject([
    { path: 'new/a.py', action: 'rename', caution: null },
  ]);
  await apply(window, turnAt(window, 'undo'));
  expect(sh(scratch, 'git status --porcelain')).toBe('');
  expect(cardsIn(window)).toMatchObject([{ undone: 1 }]);
});

test('the card, the review and the sidebar count the same lines, and none of the user’s', async () => {
  const launched = await launchIn(list);
  const { scratch, window, read } = launched;
  const listed = async (scope) => {
    const { value } = await window.request('listChanges', { draftId: window.editor.id, scope });
    return JSON.parse(value.files);
  };
  const edit = { edit: 'list', from: 'line 2\n', to: 'agent one\nagent two\n' };
  await turnWithPause(launched, [edit], () => sh(scratch, `${usersEdit}; seq 5 > notes`));
  const totals = { added: 2, removed: 1 };
  expect(cardsIn(window)).toMatchObject([totals]);
  await until(() => window.session.added > 0);
  expect(window.session).toMatchObject(totals);
  expect(totalsOf(await listed({ kind: 'turn' }))).toEqual(totals);
  expect(totalsOf(await listed({ kind: 'session' }))).toEqual(totals);

  sh(scratch, "sed -i 's/agent two/tidied/; s/^line 20$/later/' list");
  const [file] = await listed({ kind: 'session' });
  expect(file).toMatchObject({ added: 1, removed: 1 });
  const reply = await window.request('revertChange', {
    draftId: window.editor.id,
    scope: { kind: 'session' },
    path: 'list',
    drawn: { version: versionOf(file) },
  });
  expect(reply).toMatchObject({ ok: true });
  expect(changedLines(read('list'))).toEqual(['tidied', 'later', 'user']);
});

describe.each(['local', 'ssh'])('an edit call outside what checkpoints cover, %s', (where) => {
  const setUp = `echo build > .gitignore; ${commitAll}; mkdir build; echo old | tee build/out > ../outside`;
  const edits = (asks) => [
    { edit: 'build/out', from: 'old', to: 'new', asks },
    { edit: 'build/made', from: null, to: 'new', asks },
    { edit: '../outside', from: 'old', to: 'new', asks },
  ];

  test('is undone if Holdfast saw it coming', async () => {
    const { scratch, window, agent, read } = await launchIn(setUp, { where });
    const before = contentsOf(scratch.project);
    agent.on('go', ...edits(true));
    await window.permit('allow');
    await window.turn('go');
    expect(cardsIn(window)).toMatchObject([{ count: 3, uncovered: [] }]);
    await apply(window, turnAt(window, 'undo'));
    expect([contentsOf(scratch.project), read('../outside')]).toEqual([before, 'old\n']);
  });

  test('is named otherwise', async () => {
    const { scratch, window, agent } = await launchIn(setUp, { where });
    agent.on('go', ...edits(false));
    await window.turn('go');
    expect(pathsOf(cardsIn(window)[0].uncovered)).toEqual([
      'build/out',
      'build/made',
      `${scratch.root}/outside`,
    ]);
  });
});
