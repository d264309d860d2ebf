import fs from 'node:fs';
import { expect, test } from 'vitest';
import { launch, until } from '../../e2e/support/in-process';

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
