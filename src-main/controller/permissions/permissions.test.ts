import fs from 'node:fs';
import { expect, test } from 'vitest';
import { launch, until } from '../../../testing/in-process';
import { reachOf } from './policy';

test.each([
  // A read inside, a read outside, an edit inside, an edit through a symlink, a command.
  ['read-only', ['allow_once', 'reject_once', 'reject_once', 'reject_once', 'reject_once']],
  ['ask', ['allow_once', 'asked', 'asked', 'asked', 'asked']],
  ['edits', ['allow_once', 'asked', 'allow_once', 'asked', 'asked']],
  ['allow', ['allow_once', 'allow_once', 'allow_once', 'allow_once', 'allow_once']],
])('the mode %s', async (permissionMode, expected) => {
  const { window, agent, scratch } = await launch();
  fs.symlinkSync(scratch.home, `${scratch.project}/link`);
  const calls = [
    ['read', 'a.txt'],
    ['read', '../a.txt'],
    ['edit', `${scratch.project}/new/a.txt`],
    ['edit', 'link/a.txt'],
    ['execute', 'a.txt'],
  ];
  agent.on(
    'go',
    ...calls.map(([kind, path], at) => ({
      permission: { toolCallId: `t${at}`, kind, locations: [{ path }] },
    })),
  );
  window.choose({ permissionMode });
  await window.send('go');
  // Only a person picks "always", so it marks what was asked.
  for (let left = expected.filter((one) => one === 'asked').length; left > 0; left--) {
    expect((await window.answer({ kind: 'option', optionId: 'allow_always' })).ok).toBe(true);
  }
  await window.quiet();
  const answers = agent
    .seen('answer')
    .map(({ result }) => result.outcome.optionId.replace('allow_always', 'asked'));
  expect(answers).toEqual(expected);
});

test('with no once-option even “allow” asks, and shows the call that was announced earlier', async () => {
  const { window, agent } = await launch();
  const call = {
    sessionUpdate: 'tool_call',
    toolCallId: 'asked',
    title: 'Run',
    kind: 'execute',
    rawInput: { command: ['rm', '-r', 'old build'] },
  };
  agent.on('go', { update: call }, { permission: {}, kinds: ['allow_always', 'reject_always'] });
  window.choose({ permissionMode: 'allow' });
  await window.send('go');
  expect((await until(() => window.activity.asks[0])).tool.input).toBe("rm -r 'old build'");
  expect((await window.answer({ kind: 'option', optionId: 'invented' })).reason).toBe('invalid');
});

const answersOf = (agent) => agent.seen('answer').map(({ result }) => result.outcome.optionId);
const command = (toolCallId) => ({ permission: { toolCallId, kind: 'execute' } });

test('a change of mode, from any window, decides the running turn, its waiting card and the queue', async () => {
  const { main, window, agent } = await launch();
  agent.on(
    'go',
    command('a'),
    { gate: 'b' },
    command('b'),
    { gate: 'c' },
    command('c'),
    command('d'),
  );
  agent.on('queued', { gate: 'e' }, command('e'));
  await window.permit('allow');
  await window.send('go');
  await window.send('queued');
  await until(() => answersOf(agent).length === 1);

  const other = await main.window(window.editor.id);
  await other.permit('read-only');
  agent.open('b');
  await until(() => answersOf(agent).length === 2);
  await window.permit('ask');
  agent.open('c');
  const card = await until(() => window.activity.asks[0]);
  await window.permit('edits');
  expect(window.activity.asks).toEqual([card]);
  await window.permit('allow');
  await until(() => answersOf(agent).length === 4);
  await window.permit('read-only');
  agent.open('e');
  await window.quiet();
  expect(answersOf(agent)).toEqual([
    'allow_once',
    'reject_once',
    'allow_once',
    'allow_once',
    'reject_once',
  ]);
});

test('a mode that is picked while the first send is on its way goes to the new session', async () => {
  const { window } = await launch();
  const sending = window.send('one');
  await window.stores.picks.setPermissionMode(window.editor, 'read-only');
  await sending;
  await window.quiet();
  expect(window.session.permissionMode).toBe('read-only');
  await window.permit('edits');
  await window.turn('typing does not bring the draft’s mode back');
  expect(window.session.permissionMode).toBe('edits');
});

test.each(['read-only', 'ask', 'edits', 'allow'])(
  'under %s, only the user approves a plan',
  async (mode) => {
    const { window, agent, scratch } = await launch();
    const file = scratch.write('home/plan.md', '# From a file');
    agent.plan({ name: 'gemini-cli' });
    agent.on(
      'go',
      { permission: { toolCallId: 'a', kind: 'switch_mode', rawInput: { plan: '# Inline' } } },
      {
        permission: {
          toolCallId: 'b',
          kind: 'other',
          title: `Requesting plan approval for: ${file}`,
        },
      },
    );
    await window.permit(mode);
    await window.send('go');
    for (const plan of ['# Inline', '# From a file']) {
      await until(() => window.activity.asks[0]?.tool.plan === plan);
      await window.answer({ kind: 'option', optionId: 'reject_once' });
    }
    await window.quiet();
    expect(answersOf(agent)).toEqual(['reject_once', 'reject_once']);
  },
);

test.each([
  ['.git/config', 'guarded'],
  ['vendor/lib/.GIT/hooks/pre-commit', 'guarded'],
  ['.envrc', 'guarded'],
  ['.claude/settings.json', 'guarded'],
  ['innocent/config', 'guarded'],
  ['.codex/config.toml', 'guarded'],
  ['opencode.json. ', 'guarded'],
  ['.gitignore', 'inside'],
  ['.github/notes.md', 'inside'],
])('an edit of %s is %s', async (path, reach) => {
  const { main, scratch } = await launch();
  // The project's own place is no reason to ask.
  const cwd = scratch.folder('.claude/project');
  fs.symlinkSync('.git', `${cwd}/innocent`);
  fs.symlinkSync('shared', `${cwd}/.codex`);
  for (const named of [path, `${cwd}/${path}`]) {
    expect(await reachOf({ paths: [named] }, { host: main.parts.hosts.local, cwd })).toBe(reach);
  }
});
