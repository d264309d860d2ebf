// How a day's work with Claude Code and Codex reads in the transcript and on the permission card.
import fs from 'node:fs';
import { checkWithAxe, takePictures } from '../support/visits';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

const trees = Array.from({ length: 30 }, (_, at) => `const tree${at + 1} = ${at + 1};\n`).join('');
const changedLines = (card) => card.locator('.diff-line:not([data-sign=" "])');

for (const id of ['claude', 'codex'] as const) {
  const { name, read, edit, shell } = configurations[id];

  test(`${name}’s approved calls fold, and its edit and its read show the file’s lines`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id);
    const file = scratch.write('orchard/trees.ts', trees.replaceAll('\n', '\r\n'));
    const app = await holdfast.openProject();
    const visit = async (state) => {
      await takePictures(app, `${id}-${state}`);
      await checkWithAxe(app, state);
    };
    const commands = Array.from({ length: 14 }, (_, at) => `touch ../row${at}.txt`);
    const change = edit(file, 'const tree12 = 12;', 'const tree12 = 99;');
    const calls = [read(file), ...commands.map(shell), change];
    model.on('Plant the rows', { calls, afterwards: { say: 'Finished: Plant the rows' } });
    await app.send('Plant the rows');
    for (const command of commands) {
      await expect(app.permission).toContainText(command);
      await agent.allow(app);
    }
    await expect(changedLines(app.permission)).toHaveText([
      '12-const tree12 = 12;',
      /^12\+const tree12 = 99;/,
    ]);
    await expect(app.permission).toContainText(/99 const tree9 = 9;.*1515 const tree15 = 15;/s);
    await expect(app.transcript).not.toContainText('Yes');
    await visit('edit-card');
    await agent.allow(app);
    await agent.finish(app, 'Plant the rows');

    const work = app.button(/^Worked for .* · read 1 file, edited 1 file, ran 14 commands$/);
    await expect(work).toBeVisible();
    await expect(app.button(/^touch/)).toHaveCount(0);
    await visit('approved-turn');

    await work.click();
    await app.button(/^Read .*trees\.ts/).click();
    const excerpt = app.transcript.getByRole('figure');
    await expect(excerpt.locator('.diff-line')).toHaveCount(30);
    await expect(excerpt.locator('code [style*=color]').first()).toHaveText('const');
    await expect(app.transcript).not.toContainText('file_path');
    await visit('read');
  });

  test(`${name}’s answer to a steer stays in view, and what it was saying folds`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id);
    const look = read(scratch.write('orchard/trees.ts', trees));
    const app = await holdfast.openProject();
    model.on('Look around', { ...look, isSlow: true, preface: 'Pears first. '.repeat(40) });
    await app.send('Look around');
    await expect(app.transcript).toContainText('Pears first.');
    // Claude Code finishes its response, whose call then counts as the first of these. Codex drops its own.
    const calls = [
      { ...look, preface: 'Quinces it is.' },
      { ...look, preface: 'Reading on.' },
      look,
    ];
    model.on('Use quinces', {
      calls: id === 'claude' ? [look, ...calls] : calls,
      afterwards: { say: 'Finished: Use quinces' },
    });
    await app.message.fill('Use quinces');
    await app.message.press('Alt+Enter');
    await agent.finish(app, 'Use quinces');
    await expect(app.transcript.getByRole('article')).toHaveText([
      'Look around',
      /Use quinces/,
      'Quinces it is.',
      'Finished: Use quinces',
    ]);
  });

  test(`${name}’s command that the user stopped reads stopped`, async ({ install, holdfast }) => {
    const agent = install(id);
    const app = await holdfast.openProject();
    await agent.runStubbornTool(app, 'Start the tool', 'tool');
    await agent.stop(app, 'during a command');
    await expect(app.button(/^sh tool\.sh/)).toHaveText('sh tool.shstopped');
    await app.button(/^sh tool\.sh/).press('Enter');
    await expect(app.transcript).toContainText(`You answered “${agent.configuration.allow}”.`);
    await expect(app.transcript).not.toContainText('want to proceed');

    await app.send('!echo $((6 * 7)); sleep 600');
    await expect(app.transcript.getByText('42', { exact: true })).toBeVisible();
    await agent.stop(app, 'during the user’s command');
    await expect(app.button(/^Shell/)).toHaveText('Shellstopped');
  });
}

test('Claude Code’s cards show what it goes on to write', async ({
  install,
  holdfast,
  scratch,
  model,
}) => {
  const agent = install('claude');
  const { read, edit } = configurations.claude;
  const file = scratch.write('orchard/trees.txt', 'pear\nfig\nplum\npear\n');
  const app = await holdfast.openProject();
  await agent.call(app, 'Read the list', read(file));
  const all = edit(file, 'pear', 'sloe');
  const write = { tool: 'Write', input: { file_path: file, content: 'sloe\nplum\n' } };
  for (const [message, call, lines, text] of [
    ['Drop the fig', edit(file, 'fig', ''), ['2-fig'], 'pear\nplum\npear\n'],
    [
      'Swap each pear',
      { ...all, input: { ...all.input, replace_all: true } },
      ['1-pear', '1+sloe', '3-pear', '3+sloe'],
      'sloe\nplum\nsloe\n',
    ],
    ['Write it anew', write, ['3-sloe'], 'sloe\nplum\n'],
  ]) {
    model.on(message, call);
    await app.send(message);
    await expect(changedLines(app.permission)).toHaveText(lines);
    await expect(app.permission).not.toContainText('new file');
    await agent.allow(app);
    await agent.finish(app, message);
    expect(fs.readFileSync(file, 'utf8')).toBe(text);
  }
});

test('the picker names the model that Claude Code asks by default', async ({
  install,
  holdfast,
  model,
}) => {
  const agent = install('claude');
  const app = await holdfast.openProject();
  await agent.reply(app, 'Name one tree', 'A quince.');
  expect(model.request('Name one tree').model).toBe('claude-opus-5-5');
  await expect(app.button('Model: Opus 5.5 (default)')).toHaveText('Opus 5.5');
  await expect(app.button('Effort: Default')).toHaveText('Default effort');
});

test('a background command that the user stops reads stopped', async ({ install, holdfast }) => {
  const agent = install('claude', { permissionMode: 'allow' });
  const app = await holdfast.openProject();
  const input = { command: 'sleep 600; echo ripe', run_in_background: true };
  await agent.call(app, 'Wait for the pears', { tool: 'Bash', input });
  await app.button('Stop process').click();
  await expect(app.button(/^Background command/)).toHaveText(/echo ripestopped$/);
});

test('Codex’s warning, its steps and its plan each show once', async ({
  install,
  holdfast,
  model,
}) => {
  const agent = install('codex');
  const app = await holdfast.openProject();
  const main = app.page.getByRole('main');
  await agent.reply(app, 'Name one tree', 'A quince.');

  const plan = [{ step: 'Count the pears', status: 'in_progress' }];
  const calls = [
    { tool: 'update_plan', input: { plan } },
    agent.configuration.shell('touch count'),
  ];
  model.on('Take stock', { calls, afterwards: { say: 'Finished: Take stock' } });
  await app.send('Take stock');
  await expect(app.permission).toBeVisible();
  await expect(main.getByText('Count the pears')).toHaveCount(1);
  await agent.allow(app);
  await agent.finish(app, 'Take stock');
  await expect(main.getByText('Count the pears')).toHaveCount(1);
  await expect(main.getByText(/^Model metadata/)).toHaveCount(1);

  await app.pick('Collaboration mode', /^Plan/);
  model.on('Think ahead', { say: '<proposed_plan>\n# Harvest\n\nPick pears.\n</proposed_plan>' });
  await app.send('Think ahead');
  await expect(app.permission).toContainText('Pick pears.');
  await expect(main.getByText('Pick pears.')).toHaveCount(1);
});
