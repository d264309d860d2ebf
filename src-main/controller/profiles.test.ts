import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch, Main, scratchForTest, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';
import { ScriptedAgent } from '../../testing/scripted-agent';

test.each([false, true])(
  'a change of model and mode reaches the running agent (older options: %s)',
  async (olderOptions) => {
    const { main, window, agent } = await launch();
    agent.plan({ olderOptions });
    await window.turn('one');
    window.choose({ model: 'large', mode: 'plan', effort: 'high' });
    await window.turn('two');

    expect(agent.prompts[1].options).toEqual({
      model: 'large',
      mode: 'plan',
      thought_level: olderOptions ? 'low' : 'high',
    });
    expect(agent.seen('start')).toHaveLength(1);
    const { agents } = (await main.restart()).parts.agents.setup();
    expect(agents[0].offer).toMatchObject({
      model: { initial: 'small', choices: [{ id: 'small' }, { id: 'large' }] },
      commands: { length: 2 },
    });
  },
);

test('a mode that the agent has left is shown, and is set again only when it is chosen again', async () => {
  const { main, window, agent } = await launch();
  agent.on('one', { gate: 'approved' }, { moveTo: 'build' });
  window.choose({ mode: 'plan' });
  await window.send('one');
  await window.send('queued in plan');
  agent.open('approved');
  await window.quiet();
  expect(window.profile.mode).toBe('build');

  const later = await (await main.restart()).window(window.editor.id);
  await later.turn('after a restart');
  later.stores.picks.choose(later.editor, 'scripted', 'mode', 'plan');
  await until(() => later.profile.mode === 'plan');
  await later.turn('chosen again');
  expect(agent.prompts.map(({ options }) => options.mode)).toEqual([
    'plan',
    'build',
    'build',
    'plan',
  ]);
});

test('an agent’s options are learnt before a first message, and each reaches it', async () => {
  const { main, window, agent, scratch } = await launch();
  await window.stores.picks.fetchAgentOptions(window.editor, 'scripted', true);
  expect(main.parts.agents.offerOf('scripted')).toMatchObject({
    mode: { initial: 'build', choices: { length: 2 } },
    options: [{ id: 'fast', isSwitch: true, initial: 'false' }],
  });
  expect(main.rows('SELECT * FROM sessions')).toEqual([]);
  expect(scratch.processes().filter((pid) => pid === agent.seen('start')[0].pid)).toEqual([]);

  window.stores.picks.choose(window.editor, 'scripted', 'mode', 'plan');
  window.stores.picks.choose(window.editor, 'scripted', 'fast', 'true');
  await window.turn('one');
  expect(agent.prompts).toMatchObject([{ options: { mode: 'plan' }, isFast: true }]);
});

test('a new session takes over agent, model and effort alone, and a fork everything', async () => {
  const { main, window, agent, scratch } = await launch();
  scratch.settings({ mcpServers: { docs: { command: 'docs-mcp' } } });
  const kept = { agent: 'scripted', model: 'large', effort: 'high' };
  window.choose({
    ...kept,
    mode: 'plan',
    permissionMode: 'edits',
    mcpServers: [],
    options: { fast: 'true' },
  });
  await window.turn('one');
  await window.permit('allow');
  const { profile, sessionId } = window;
  expect((await main.window()).profile).toEqual({
    ...kept,
    mode: null,
    permissionMode: 'ask',
    mcpServers: ['docs'],
  });

  const { value: fork } = await window.request('forkSession', { sessionId, position: 100 });
  await window.stores.navigation.open({ sessionId: fork.id });
  expect([window.sessionId, window.profile]).toEqual([fork.id, profile]);
  await window.turn('two');
  expect(agent.prompts[1]).toMatchObject({ options: agent.prompts[0].options, isFast: true });
  expect(agent.seen('session/new')[1].params.mcpServers).toEqual([]);
});

test('a Retry runs with the profile now shown', async () => {
  const { window, agent } = await launch();
  window.choose({ model: 'retired' });
  await window.turn('hello');
  const [failed] = window.operations('failed');
  expect(failed.failure.message).toContain('does not offer the model “retired”');

  window.choose({ model: 'large' });
  await window.act(failed, 'retry', { profile: window.editor.content.profile });
  await window.quiet();
  expect(agent.prompts).toMatchObject([{ text: 'hello', options: { model: 'large' } }]);
});

test('other MCP servers need another process, which resumes the same session', async () => {
  const { window, agent, scratch } = await launch();
  scratch.settings({ mcpServers: { docs: { command: 'docs-mcp', env: { A: '1' } } } });
  window.choose({ mcpServers: [] });
  await window.turn('one');
  window.choose({ mcpServers: ['docs'] });
  await window.turn('two');

  expect(agent.seen('session/resume')[0].params).toMatchObject({
    sessionId: agent.prompts[0].sessionId,
    mcpServers: [{ name: 'docs', command: 'docs-mcp', env: [{ name: 'A', value: '1' }] }],
  });
  expect(agent.prompts.map(({ pid }) => isAlive(pid))).toEqual([false, true]);
});

test('a replacement that fails changes nothing, and one that works is given the transcript', async () => {
  const { window, agent, scratch } = await launch();
  const other = new ScriptedAgent(scratch.folder('other'));
  other.plan({ start: [{ exit: 1 }] });
  scratch.settings({ agents: { other: { ...other.definition, name: 'Other' } } });
  await window.turn('one');
  window.choose({ agent: 'other' });
  await window.turn('fails');
  window.choose({ agent: 'scripted' });
  await window.turn('two');
  expect(agent.prompts[1]).toMatchObject({ pid: agent.prompts[0].pid, prompt: { length: 1 } });
  expect(window.texts('notice')).toEqual([]);

  other.plan({ start: [] });
  window.choose({ agent: 'other' });
  await window.turn('three');
  expect(other.prompts[0].prompt[0].text).toMatch(/User: one[^]*Assistant: echo: two/);
  expect(window.texts('notice')).toEqual([expect.stringContaining('from Scripted to Other')]);
});

test('a shell command’s output goes with the next message, once, but not with a command', async () => {
  const { window, agent } = await launch();
  for (const text of ['one', '!echo $((40 + 2))', '/review', 'two', 'three']) {
    await window.turn(text);
  }
  expect(agent.prompts.map(({ prompt }) => prompt.length)).toEqual([1, 1, 2, 1]);
  expect(agent.prompts[2].prompt[0].text).toContain('42\n');
  expect(agent.seen('start')).toHaveLength(1);
});

test('signing in keeps the message, and then sends it', async () => {
  const { window, agent } = await launch();
  agent.plan({
    signIn: [
      { id: 'web', name: 'Browser' },
      { id: 'cli', name: 'Terminal', type: 'terminal', args: ['log in'] },
    ],
  });
  await window.turn('hello');
  const [failed] = window.operations('failed');
  expect(failed.failure.remedy.methods).toMatchObject([
    { command: null },
    { command: expect.stringMatching(/ 'log in'$/) },
  ]);

  await window.act(failed, 'retry', {
    profile: window.editor.content.profile,
    signInMethod: 'web',
  });
  await window.quiet();
  expect(agent.texts).toEqual(['hello']);
});

test('a missing agent is installed by a shell turn, and then found', async () => {
  const scratch = scratchForTest();
  const bin = scratch.folder('bin');
  chmodSync(scratch.write('bin/npm', `#!/bin/sh\necho "$@"; cp "$0" ${bin}/qwen`), 0o755);
  const window = await new Main(scratch, { environment: { PATH: `${bin}:/bin` } }).window();
  window.choose({ agent: 'qwen' });
  await window.turn('hello');
  expect(window.operations('failed')[0].failure.remedy).toEqual({
    kind: 'install',
    agentId: 'qwen',
  });

  await window.request('installAgent', {
    requestId: 'r',
    agentId: 'qwen',
    workspaceId: window.session.workspaceId,
    sessionId: window.sessionId,
  });
  await window.quiet();
  expect(window.items.at(-1).output).toBe('install -g @qwen-code/qwen-code\n');
  await until(
    () => window.stores.setup.state.getState().agents.find(({ id }) => id === 'qwen').foundOn.local,
  );
});
