import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { launch, Main, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';
import { freeSpace } from '../housekeeping/free-space';

async function typing(options = {}) {
  const launched = await launch(options);
  launched.window.type('hello');
  const { pid } = await until(() => launched.agent.seen('initialize')[0]);
  return { ...launched, pid };
}

test('typing starts the agent with no session in it, and the message goes to that process', async () => {
  const { main, window, agent, pid } = await typing();
  expect(agent.seen('session/new')).toEqual([]);
  expect(main.rows('SELECT id FROM sessions')).toEqual([]);

  await window.turn();
  expect(agent.prompts).toMatchObject([{ pid, text: 'hello' }]);
  expect(main.rows('SELECT sessionId FROM processes')).toEqual([{ sessionId: window.sessionId }]);
});

test('one that has died, or whose command has changed, is not used', async () => {
  const { window, agent, pid, scratch } = await typing();
  const { args } = agent.definition;
  scratch.settings({ agents: { scripted: { ...agent.definition, args: [...args, '--new'] } } });
  await window.turn();
  expect(agent.seen('start').at(-1)).toMatchObject({ pid: agent.prompts[0].pid, args: ['--new'] });
  expect(agent.prompts[0].pid).not.toBe(pid);

  const other = await typing();
  process.kill(other.pid, 'SIGKILL');
  await until(() => !fs.existsSync(`/proc/${other.pid}`));
  await other.window.turn();
  expect(other.agent.texts).toEqual(['hello']);
});

test('an unused one ends after a while, at a quit, and after a crash', async () => {
  const idle = await typing({ timing: { idleMs: 1500 } });
  await until(() => !isAlive(idle.pid));

  const quitting = await typing();
  await quitting.main.close();
  expect(isAlive(quitting.pid)).toBe(false);

  const crashing = await typing();
  const { parts } = await crashing.main.crash();
  await parts.ledger.clean(parts.hosts.local);
  expect(isAlive(crashing.pid)).toBe(false);
});

async function typingInChat(main = new Main()) {
  const window = await main.window(null);
  const started = main.agent.seen('initialize').length;
  window.type('hello');
  const { pid } = await until(() => main.agent.seen('initialize')[started]);
  return { main, window, pid, folder: fs.readlinkSync(`/proc/${pid}/cwd`) };
}

test('a chat’s agent starts in the directory that the chat then gets, and again after a restart', async () => {
  const { main, window, pid, folder } = await typingInChat();
  await window.turn();
  expect(main.parts.workspaces.directories.pathOf(window.sessionId)).toBe(folder);
  expect(main.agent.prompts).toMatchObject([{ pid, text: 'hello' }]);

  const later = await typingInChat(await main.restart());
  await later.window.turn();
  expect(later.folder).toBe(folder);
  expect(main.agent.prompts[1].pid).toBe(later.pid);
});

test('what the agent writes in a directory made ahead stays, and an unused one is swept', async () => {
  const { main, window, folder, pid } = await typingInChat();
  fs.writeFileSync(path.join(folder, 'agent.log'), '');
  await window.turn();
  expect(main.agent.prompts).toMatchObject([{ pid, text: 'hello' }]);

  await window.stores.navigation.newSession();
  await window.stores.navigation.restoreTargetWritten();
  const unsent = await typingInChat(main);
  await freeSpace(main.parts);
  expect(fs.existsSync(unsent.folder)).toBe(true);
  await freeSpace((await main.restart()).parts);
  expect([folder, unsent.folder].map(fs.existsSync)).toEqual([true, false]);
});

test('one whose directory has been replaced is not used', async () => {
  const { window, agent, pid, scratch } = await typing();
  fs.renameSync(scratch.project, `${scratch.project}-old`);
  fs.mkdirSync(scratch.project);
  await window.turn();
  expect(agent.prompts[0].pid).not.toBe(pid);
  expect(fs.readlinkSync(`/proc/${agent.prompts[0].pid}/cwd`)).toBe(scratch.project);
});
