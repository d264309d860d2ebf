import { expect, test } from 'vitest';
import { launch } from '../../../testing/in-process';

test('a change of mode that is sent as a reply is noted, and not shown', async () => {
  const { window, agent } = await launch();
  window.choose({ mode: 'build' });
  agent.plan({ name: 'gemini-cli' });
  agent.on('go', { say: 'Planning.' }, { say: '[MODE_UPDATE] plan' });
  await window.turn('go');
  expect(window.texts('assistant')).toEqual(['Planning.']);

  await window.turn('again');
  expect(window.profile.mode).toBe('plan');
  expect(agent.seen('session/set_config_option')).toEqual([]);
});

test('a greeting that was announced with the session is not shown as a reply', async () => {
  const { window, agent, scratch } = await launch();
  const { command, args, env } = agent.definition;
  const announce =
    's/"result":{"sessionId"/"result":{"_meta":{"piAcp":{"startupInfo":"pi v1"}},"sessionId"/';
  const piped = ['-c', `"$0" "$@" | sed -u '${announce}'`, command, ...args];
  scratch.settings({ agents: { scripted: { command: 'sh', args: piped, env } } });
  agent.on('go', { say: 'pi v1' }, { say: 'Hello.' });
  await window.turn('go');
  expect(window.texts('assistant')).toEqual(['Hello.']);
});

test('modes that only repeat the efforts are not offered', async () => {
  const { main, window, agent } = await launch();
  const options = ['build', 'plan'].map((value) => ({ value, name: value }));
  const configOptions = [
    { id: 'thought_level', name: 'Effort', type: 'select', currentValue: 'build', options },
  ];
  agent.plan({ olderOptions: true, name: 'pi-acp' });
  agent.on('go', { update: { sessionUpdate: 'config_option_update', configOptions } });
  await window.turn('go');
  expect(main.parts.agents.offerOf('scripted')).toMatchObject({
    mode: { choices: [] },
    effort: { choices: [{ id: 'build' }, { id: 'plan' }] },
  });
});

test('a sign-in that runs out in mid-session keeps the message, and resumes the session', async () => {
  const { window, agent } = await launch();
  const { profile } = window.editor.content;
  agent.plan({ signIn: [{ id: 'web', name: 'Browser' }] });
  const signInAndRetry = async () => {
    const [failed] = window.operations('failed');
    expect(failed.failure.remedy).toMatchObject({ kind: 'sign-in', methods: [{ id: 'web' }] });
    await window.act(failed, 'retry', { profile, signInMethod: 'web' });
    await window.quiet();
  };
  await window.turn('first');
  await signInAndRetry();

  agent.on('second', { error: 'Expired', code: -32000 });
  await window.turn('second');
  agent.on('second', { say: 'Welcome back.' });
  await signInAndRetry();

  expect(window.texts('user')).toEqual(['first', 'second']);
  expect(window.texts('assistant')).toEqual(['echo: first', 'Welcome back.']);
  expect(new Set(agent.prompts.map(({ sessionId }) => sessionId)).size).toBe(1);
});

test('Claude Code’s context report is shown once for each time that it is asked for', async () => {
  const { window, agent } = await launch();
  const report = '## Context Usage\n\n12k of 200k';
  agent.plan({ name: '@agentclientprotocol/claude-agent-acp' });
  agent.on('/context', { say: report }, { say: report });
  await window.turn('/context');
  await window.turn('/context');
  expect(window.texts('assistant')).toEqual([report, report]);
});
