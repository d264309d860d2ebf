// The scripted agent plays a known agent here, under an id of its own, and does not ask where that agent would not.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { launchIn } from '../../../testing/undo';

const claude = '@agentclientprotocol/claude-agent-acp';
const write = (name) => ({ edit: name, from: null, to: 'x', asks: true });
const viewOf = ({ parts }) => parts.agents.setup().agents.find(({ id }) => id === 'scripted');

async function launchClaude(mode: string, { script = 'touch fruit', ...plan } = {}) {
  const launched = await launchIn(script);
  launched.agent.plan({ name: claude, permissionModes: {}, ...plan });
  await launched.window.permit(mode);
  const exists = (name) => fs.existsSync(`${launched.scratch.project}/${name}`);
  return { ...launched, exists };
}

test('an entry is known by the name in its handshake, and by nothing else once it has given one', async () => {
  const { main, window, agent, scratch } = await launchClaude('ask');
  expect(viewOf(main).modes).toBeNull();
  await window.turn('hello');
  expect(viewOf(main).modes).toMatchObject({ asking: 'default' });

  agent.plan({ name: 'another' });
  scratch.settings({ agents: { claude: agent.definition } });
  window.choose({ agent: 'claude' });
  await window.turn('again');
  expect(agent.seen('session/new').map(({ params }) => !!params._meta)).toEqual([true, false]);
  expect(main.parts.agents.definition('claude').known).toBeNull();
});

test('Read only overrules the agent’s own allow rules, and the other modes leave them', async () => {
  const { window, agent, exists } = await launchClaude('ask', { allowRules: true });
  agent.on('make', { command: 'touch made', asks: true }, { gate: 'end' });
  agent.on('remove', { command: 'rm fruit', asks: true });
  await window.send('make');
  await until(() => exists('made'));
  await window.permit('read-only');
  await until(() => window.activity.arePermissionsPending);
  agent.open('end');
  await window.turn('remove');
  expect(exists('fruit')).toBe(true);

  await window.permit('ask');
  await window.turn('remove');
  expect(exists('fruit')).toBe(false);
});

test('“manually approve edits” on a plan moves the picker from Allow all to Ask', async () => {
  const { window, agent, exists } = await launchClaude('allow');
  const manually = 'Yes, manually approve edits';
  const answers = [[manually, 'allow_once', 'default']];
  agent.on('go', { choice: { kind: 'switch_mode' }, answers }, write('next'));
  window.choose({ agent: 'scripted', mode: 'plan' });
  await window.send('go');
  await window.answer({ kind: 'option', optionId: manually });

  await until(() => window.activity.asks[0]?.tool.kind === 'edit');
  expect([window.profile, exists('next')]).toMatchObject([
    { permissionMode: 'ask', mode: 'default' },
    false,
  ]);
});

test('“allow all edits” moves the picker, and a guarded file is still asked about', async () => {
  const { window, agent, exists } = await launchClaude('ask');
  const all = 'Yes, allow all edits during this session';
  const answers = [
    ['Yes', 'allow_once'],
    [all, 'allow_always', 'acceptEdits'],
  ];
  agent.on('go', { choice: { kind: 'edit' }, answers }, write('plain'), write('.envrc'));
  await window.send('go');
  await window.answer({ kind: 'option', optionId: all });

  await until(() => window.activity.asks[0]?.tool.title === 'Edit .envrc');
  expect([window.profile.permissionMode, exists('plain'), exists('.envrc')]).toEqual([
    'edits',
    true,
    false,
  ]);
});

test('an agent that starts in its auto-edit mode, or enters it by itself, is put back', async () => {
  const { window, agent } = await launchClaude('edits', {
    permissionModes: { startsIn: 'acceptEdits' },
  });
  agent.on('go', { moveTo: 'acceptEdits' }, { gate: 'back' }, write('.envrc'));
  await window.send('go');
  await until(() => agent.seen('session/set_config_option').length === 2);
  agent.open('back');
  await until(() => window.activity.asks[0]);
  expect([agent.prompts[0].options.mode, window.profile.permissionMode]).toEqual([
    'default',
    'edits',
  ]);
});

test('an agent’s own mode is a permission mode, which outlasts a restart and binds no other agent', async () => {
  const { main, window, agent, exists } = await launchClaude('own:claude-auto');
  agent.on('go', write('made'));
  await window.turn('go');
  expect([agent.prompts[0].options.mode, exists('made')]).toEqual(['auto', true]);

  agent.plan({ name: 'gemini-cli' });
  const again = await (await main.restart()).window(null);
  await again.send('go');
  await until(() => again.activity.asks[0]);
  expect([agent.prompts[1].options.mode, again.profile.permissionMode]).toEqual([
    'default',
    'own:claude-auto',
  ]);
});

test.for([
  ['tools/hooks/pre-commit', 'git init -q; git config core.hooksPath tools/hooks'],
  ['lib/own/pre-push', 'git init -q lib; git -C lib config core.hooksPath own'],
  ['check.sh', 'git init -q; touch check.sh; ln -s ../../check.sh .git/hooks/pre-commit'],
  ['dotfiles/.zshrc', ':'],
  [
    'dotfiles/bashrc',
    'mkdir dotfiles; touch dotfiles/bashrc; ln -s "$PWD/dotfiles/bashrc" ~/.bashrc',
  ],
  [
    'holdfast.json',
    'mv ../data/settings.json holdfast.json; ln -s "$PWD/holdfast.json" ../data/settings.json',
  ],
])('under Allow edits, %s is asked about and an ordinary file is not', async ([path, script]) => {
  const { window, agent, exists } = await launchClaude('edits', { script });
  agent.on('go', write('tools/plain'), write(path));
  await window.send('go');
  const { tool } = await until(() => window.activity.asks[0]);
  expect([tool.title, exists('tools/plain')]).toEqual([`Edit ${path}`, true]);
});

test('Holdfast’s data folder is guarded where it lies in a project, and a chat’s own folder is not', async () => {
  const { main, agent, scratch } = await launchClaude('edits');
  const windowOn = async (workspaceId) => {
    const window = await main.window(main.parts.drafts.active({ workspaceId, sessionId: null }).id);
    await window.permit('edits');
    return window;
  };
  agent.on('chat', write('settings.json'));
  await (await windowOn('standalone')).turn('chat');
  expect(sh(scratch, 'cat conversations/*/settings.json', scratch.data)).toBe('x');

  agent.on('go', write('data/settings.json'));
  const window = await windowOn((await main.parts.workspaces.openProject(scratch.root)).id);
  await window.send('go');
  expect((await until(() => window.activity.asks[0])).note).toContain('needs your approval');
});

test('where only an agent’s ACP adapter is missing, that is known', async () => {
  const { main, scratch } = await launchIn(':');
  fs.chmodSync(scratch.write('bin/claude', '#!/bin/sh'), 0o755);
  const { parts } = await main.restart({ environment: { PATH: `${scratch.root}/bin` } });
  await parts.agents.find();
  const found = parts.agents.setup().agents.filter(({ programFoundOn }) => programFoundOn.local);
  expect(found).toMatchObject([{ id: 'claude', foundOn: { local: false } }]);
});

test('if the agent refuses to change its mode, the picker does not claim that it is bound', async () => {
  const { window, agent } = await launchClaude('own:claude-auto');
  agent.on('go', { untilCancelled: true });
  await window.send('go');
  await until(() => agent.prompts[0]);
  agent.plan({ refusesOptions: true });
  await window.permit('ask');
  await until(() => window.activity.arePermissionsPending);
  await until(() => window.texts('notice').some((text) => text.includes('could not switch')));
});
