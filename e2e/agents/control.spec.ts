import fs from 'node:fs';
import { isAlive } from '../../testing/scratch';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

const permissions = (app) => app.button(/^Permissions: /);

for (const id of ['claude', 'codex', 'qwen', 'gemini', 'opencode'] as const) {
  test(`${configurations[id].name} changes nothing under Read only`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id);
    const { read, edit, shell } = agent.configuration;
    const file = scratch.write('orchard/fruit.txt', 'pear\n');
    const app = await holdfast.openProject();
    await app.pick('Permissions', /^Read only/);
    await agent.call(app, 'Read the fruit', read(file));

    const calls = {
      'Change the fruit': edit(file, 'pear', 'plum'),
      'Remove the fruit': shell('rm fruit.txt'),
      ...(id === 'codex' && {
        'Remove it in the sandbox': { tool: 'exec_command', input: { cmd: 'rm fruit.txt' } },
      }),
    };
    for (const [message, call] of Object.entries(calls)) {
      model.on(message, call);
      await app.send(message);
      await expect.poll(() => model.timesAsked(message)).toBeGreaterThan(0);
      await expect(app.status).toHaveText('Idle');
    }
    expect(fs.readFileSync(file, 'utf8')).toBe('pear\n');
    await expect(app.transcript.getByText('Rejected: read-only')).toHaveCount(2);
    // OpenCode asked only because its configuration here says so.
    await expect(permissions(app)).toHaveText(id === 'opencode' ? /not enforced/ : 'Read only');
  });
}

test('in Plan, Claude Code’s commands are still put to the user', async ({
  install,
  holdfast,
  scratch,
  model,
}) => {
  const agent = install('claude');
  const app = await holdfast.openProject();
  await app.message.fill('Make');
  await app.pick('Mode', /^Plan/);
  model.on('Make a file', agent.configuration.shell('touch made'));
  await app.send('Make a file');
  await expect(app.permission).toContainText('touch made');
  await app.pick('Permissions', /^Read only/);
  await agent.finish(app, 'Make a file');
  await expect(app.transcript).toContainText('Rejected: read-only');
  expect(fs.existsSync(`${scratch.project}/made`)).toBe(false);
});

test('Pi never asks, and the picker says so', async ({ install, holdfast, scratch }) => {
  const agent = install('pi');
  const app = await holdfast.openProject();
  await app.pick('Permissions', /^Read only/);
  await expect(permissions(app)).toContainText('not enforced');
  await agent.call(app, 'Make a file', agent.configuration.shell('touch made'));
  expect(fs.existsSync(`${scratch.project}/made`)).toBe(true);
});

test('Codex is bound from the next message when the mode tightens in mid-turn', async ({
  install,
  holdfast,
  scratch,
}) => {
  const agent = install('codex');
  const app = await holdfast.openProject();
  await app.pick('Permissions', /^Allow all/);
  await agent.stream(app, 'Talk for long', 'Well,');
  await app.pick('Permissions', /^Read only/);
  await expect(permissions(app)).toContainText('from the next message');
  await agent.stop(app, 'to bind it');
  await expect(permissions(app)).toHaveText('Read only');
  await agent.call(app, 'Make a file', { tool: 'exec_command', input: { cmd: 'touch made' } });
  expect(fs.existsSync(`${scratch.project}/made`)).toBe(false);
});

const plan = '## Harvest\n\n1. Pick the **pears**';

/** The picker that holds the plan mode, the reply that proposes a plan, and the button that approves. */
const planners = {
  claude: ['Mode', () => ({ tool: 'ExitPlanMode', input: { plan } }), /manually approve/],
  codex: [
    'Collaboration mode',
    () => ({ say: `<proposed_plan>\n${plan}\n</proposed_plan>` }),
    /^Yes/,
  ],
  qwen: ['Mode', () => ({ tool: 'exit_plan_mode', input: { plan } }), /restore previous/],
  gemini: [
    'Mode',
    (model) => {
      const said = JSON.stringify(model.rawRequest('Think first'));
      const folder = said.match(/\/[\w./-]*\.gemini\/[\w./-]*\/plans\b/g).at(-1);
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(`${folder}/harvest.md`, plan);
      return { tool: 'exit_plan_mode', input: { plan_filename: 'harvest.md' } };
    },
    /^Allow$/,
  ],
};

for (const [id, [picker, proposal, approval]] of Object.entries(planners)) {
  test(`${configurations[id].name} plans from the first message, and only the user approves`, async ({
    install,
    holdfast,
    model,
  }) => {
    const agent = install(id);
    const app = await holdfast.openProject();
    const mode = app.button(new RegExp(`^${picker}: `));
    await app.pick('Permissions', /^Allow all/);
    await app.message.fill('Think');
    await app.pick(picker, /^Plan/);
    await agent.reply(app, 'Think first', 'Thought.');

    model.on('Propose it', proposal(model));
    await app.send('Propose it');
    await expect(app.permission.getByRole('heading', { name: 'Harvest' })).toBeVisible();
    await app.page.keyboard.press('Control+Shift+Y');
    await expect(mode).toHaveAccessibleName(/: Plan/);
    model.on('Implement the', { say: 'Implemented.' });
    await app.permission.getByRole('button', { name: approval }).click();
    await expect(app.status).toHaveText('Idle');
    await expect(mode).not.toHaveAccessibleName(/: Plan/);
    await expect(permissions(app)).toHaveText(id === 'claude' ? 'Ask' : 'Allow all');

    await agent.reply(app, 'Carry on', 'Carrying on.');
    await expect(mode).not.toHaveAccessibleName(/: Plan/);
  });
}

for (const id of ['codex', 'qwen', 'gemini'] as const) {
  test(`${configurations[id].name} runs no command in Plan under Read only`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id);
    const app = await holdfast.openProject();
    await app.pick('Permissions', /^Read only/);
    await app.message.fill('Make');
    await app.pick(planners[id][0], /^Plan/);
    model.on('Make a file', agent.configuration.shell('touch made'));
    await app.send('Make a file');
    await expect.poll(() => model.timesAsked('Make a file')).toBeGreaterThan(0);
    await expect(app.status).toHaveText('Idle');
    expect(fs.existsSync(`${scratch.project}/made`)).toBe(false);
  });
}

/** The tool that writes a file, and the button that allows all edits. */
const editors = {
  claude: ['Write', /allow all edits/],
  qwen: ['write_file', /Allow All Edits/i],
  gemini: ['write_file', /for this session/i],
};

for (const [id, [tool, allowAll]] of Object.entries(editors)) {
  test(`${configurations[id].name}’s “allow all edits” moves the picker, spares a guarded file, and can be taken back`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id);
    const write = (name) => ({
      tool,
      input: { file_path: `${scratch.project}/${name}`, content: 'x' },
    });
    const app = await holdfast.openProject();
    model.on('Write one', write('one'));
    await app.send('Write one');
    await app.permission.getByRole('button', { name: allowAll }).click();
    await agent.finish(app, 'Write one');
    await expect(permissions(app)).toHaveText('Allow edits');
    await agent.call(app, 'Write two', write('two'));

    await app.pick('Permissions', /^Ask/);
    model.on('Write three', write('three'));
    await app.send('Write three');
    await expect(app.permission).toContainText('three');
    await app.pick('Permissions', /^Allow edits/);
    await agent.finish(app, 'Write three');

    model.on('Write a guarded file', write('.envrc'));
    await app.send('Write a guarded file');
    await expect(app.permission).toContainText('needs your approval');
    expect(fs.readdirSync(scratch.project)).toEqual(['one', 'three', 'two']);
  });
}

test('Read only overrules an allow rule of Claude Code’s, also under another id', async ({
  install,
  holdfast,
  scratch,
}) => {
  const agent = install('claude', {
    agents: { work: { name: 'Work', command: 'sh', args: ['-c', 'exec claude-agent-acp'] } },
  });
  const rules = { permissions: { defaultMode: 'acceptEdits', allow: ['Bash(rm:*)'] } };
  scratch.write('home/.claude/settings.json', JSON.stringify(rules));
  for (const name of ['pear', 'plum']) scratch.write(`orchard/${name}`, '');
  const app = await holdfast.openProject();
  await agent.call(app, 'Remove the pear', agent.configuration.shell('rm pear'));
  await expect(permissions(app)).toHaveText('Ask');

  await app.pick('Permissions', /^Read only/);
  await agent.call(app, 'Remove the plum', agent.configuration.shell('rm plum'));
  expect(fs.readdirSync(scratch.project)).toEqual(['plum']);
});

test('under Allow edits, Codex edits unasked and asks before it deletes by a command', async ({
  install,
  holdfast,
  scratch,
}) => {
  const agent = install('codex');
  const file = scratch.write('orchard/fruit.txt', 'pear\n');
  const app = await holdfast.openProject();
  await app.pick('Permissions', /^Allow edits/);
  await agent.call(app, 'Change the fruit', agent.configuration.edit(file, 'pear', 'plum'));
  await agent.propose(app, 'Remove the fruit', 'rm fruit.txt');
  expect(fs.readFileSync(file, 'utf8')).toBe('plum\n');
  await expect(permissions(app)).toHaveText('Allow edits');
});

for (const id of ['claude', 'codex', 'qwen'] as const) {
  const { name } = configurations[id];

  test(`${name} is steered while a tool runs`, async ({ install, holdfast, scratch, model }) => {
    const agent = install(id);
    scratch.write('orchard/wait.sh', 'touch began; until [ -e go ]; do sleep 0.05; done');
    const app = await holdfast.openProject();
    await agent.run(app, 'Wait for it', 'sh wait.sh');
    await expect.poll(() => fs.existsSync(`${scratch.project}/began`)).toBe(true);

    model.on('Use quinces instead', { say: 'Quinces it is.' });
    await app.send('Use quinces instead');
    await app.button('Steer').click();
    await expect(app.button('Steer')).toBeHidden();
    scratch.write('orchard/go', '');
    await expect(app.transcript).toContainText('Quinces it is.');
    await expect(app.status).toHaveText('Idle');
    await expect(app.transcript).toContainText('Steered into the turn');
    await agent.reply(app, 'Name a tree', 'A medlar.');
    expect(model.timesSaid('Name a tree', 'Use quinces instead')).toBe(1);
  });

  test(`${name} hears the reason for a rejection once`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id);
    const app = await holdfast.openProject();
    await agent.propose(app, 'Make a file', 'touch made');
    model.on('Leave the folder empty', { say: 'Left empty.' });
    await app.button('Reject with a reason').click();
    await app.send('Leave the folder empty');
    await expect(app.transcript).toContainText('Left empty.');
    await expect(app.status).toHaveText('Idle');
    expect(model.timesSaid('Leave the folder empty')).toBe(1);
    expect(fs.readdirSync(scratch.project)).toEqual([]);
    const isSteered = await app.transcript.getByText('Steered into the turn').isVisible();
    console.log(`${name}: the reason ${isSteered ? 'was steered' : 'was the next turn'}`);
  });
}

test('Stop ends Claude Code’s tool while a steer waits for that tool', async ({
  install,
  holdfast,
  model,
}) => {
  const agent = install('claude');
  const app = await holdfast.openProject();
  const pids = await agent.runStubbornTool(app, 'Start the tool', 'tool');
  model.on('Talk meanwhile', { stream: 'Meanwhile,' });
  await app.message.fill('Talk meanwhile');
  await app.message.press('Alt+Enter');
  await expect(app.transcript).toContainText('Steered into the turn');
  expect(pids.map(isAlive)).toEqual([true, true]);
  await agent.stop(app, 'after a steer');
  expect(pids.map(isAlive)).toEqual([false, false]);
  await agent.reply(app, 'Name one tree', 'A quince.');
});
