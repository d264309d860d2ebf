import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { launchBuiltin } from '../../testing/builtin';
import { Main, until } from '../../testing/in-process';
import { launchRemote } from '../../testing/remote';
import { isAlive } from '../../testing/scratch';
import { quoted } from './shell-quote';

const awkward = `-it's "an" $orchard`;

/** Both hosts are this machine, so only sshd's variable tells where a command ran. */
const whereItRuns = 'echo "${SSH_CONNECTION%% *} $PWD"';

function launchInAwkwardFolder(main = new Main()) {
  return launchRemote(main, main.scratch.folder(awkward));
}

test('a shell turn connects on demand, and runs in the remote folder', async () => {
  const { window, scratch, ssh, connection } = await launchInAwkwardFolder();
  expect([connection(), ssh.connections]).toEqual(['disconnected', 0]);
  await window.turn(`!${whereItRuns}; exit 3`);
  expect(window.items.find(({ type }) => type === 'shell')).toMatchObject({
    output: `127.0.0.1 ${scratch.root}/${awkward}\n`,
    exitCode: 3,
  });
  expect([connection(), ssh.connections]).toEqual(['connected', 1]);
});

test('an agent is found on the remote login PATH alone', async () => {
  const { main, window, scratch, agent, ssh } = await launchInAwkwardFolder();
  const { command, args, env } = agent.definition;
  const script = `#!/bin/sh\nexec ${[command, ...args].map(quoted).join(' ')} "$@"`;
  fs.chmodSync(scratch.write('home/bin/far-agent', script), 0o755);
  scratch.write('home/.profile', 'PATH=$HOME/bin:$PATH');
  scratch.settings({ agents: { scripted: { command: 'far-agent', args: [awkward], env } } });
  ssh.addToSettings();

  await window.turn('hello');
  expect(window.texts('assistant')).toEqual(['echo: hello']);
  expect(agent.seen('start')).toMatchObject([{ args: [awkward] }]);
  expect(agent.prompts[0].cwd).toBe(path.join(scratch.root, awkward));
  const foundOn = () =>
    main.parts.agents.setup().agents.find(({ id }) => id === 'scripted').foundOn;
  await expect.poll(foundOn).toEqual({ local: false, [ssh.location('')]: true });
});

test('the built-in agent’s tools work in the remote folder', async () => {
  const { main, server } = await launchBuiltin();
  const { window, scratch } = await launchInAwkwardFolder(main);
  scratch.write(`${awkward}/AGENTS.md`, 'Prefer pears.');
  const file = '-a $b.txt';
  server.reply(
    { call: 'write', input: { path: file, content: 'one pear\n' } },
    { call: 'edit', input: { path: file, oldText: 'one', newText: 'a ripe' } },
    { call: 'read', input: { path: file } },
    { call: 'search', input: { pattern: 'ripe' } },
    { call: 'list', input: {} },
    { call: 'shell', input: { command: whereItRuns } },
  );
  await window.turn('go');

  const results = ['Wrote', 'Wrote', '1\ta ripe pear', `${file}:1:a ripe pear`];
  results.push(`${file}\nAGENTS.md`, `127.0.0.1 ${scratch.root}/${awkward}\n`);
  expect(server.said('tool')).toEqual(results.map((text) => expect.stringContaining(text)));
  expect(server.said('system')[0]).toContain('Prefer pears.');
});

test('@ finds remote files, as soon as the host can be reached', async () => {
  const { window, scratch, ssh } = await launchInAwkwardFolder();
  scratch.write(`${awkward}/src/quince tree.ts`, '');
  scratch.write(`${awkward}/medlar.ts`, '');
  const find = () => window.request('findFiles', { draftId: window.editor.id, query: 'qtree' });
  ssh.cut();
  expect(await find()).toMatchObject({ ok: false });
  ssh.restore();
  expect(await find()).toEqual({ ok: true, value: ['src/quince tree.ts'] });
});

test('attachments that go by path are copied to the host', async () => {
  const { window, scratch, agent } = await launchRemote();
  const large = scratch.write('large.bin', 'start');
  fs.truncateSync(large, 51 * 1024 * 1024);
  scratch.write(`${awkward}/deep/note.txt`, 'in a folder');
  const paths = [scratch.write('a $b.bin', Buffer.of(0, 1, 2)), large, scratch.folder(awkward)];
  const files = paths.map((file) => ({ name: path.basename(file), path: file }));
  window.stores.attachments.addFiles(window.editor, files);
  await window.turn('look');

  const given = agent.prompts[0].prompt.flatMap(({ uri }) => (uri ? fileURLToPath(uri) : []));
  const staging = `${scratch.home}/.cache/holdfast/attached-files`;
  expect(given.map((file) => path.resolve(file, '../..'))).toEqual([staging, staging, staging]);
  expect([...fs.readFileSync(given[0])]).toEqual([0, 1, 2]);
  expect(fs.readFileSync(given[1]).equals(fs.readFileSync(large))).toBe(true);
  expect(fs.readFileSync(`${given[2]}/deep/note.txt`, 'utf8')).toBe('in a folder');
});

test('Stop reaps a stubborn remote tool, and the agent stays warm', async () => {
  const { window, scratch, agent } = await launchRemote();
  agent.on('work', { say: 'Working.' }, { run: scratch.stubbornTool() }, { untilCancelled: true });
  await window.send('work');
  const pids = () => ['tool.pid', 'tool-child.pid'].map((name) => scratch.pidIn(name));
  await until(() => pids().every(Boolean) && window.texts('assistant').length > 0);

  await window.stop();
  expect([window.session.status, ...pids().map(isAlive)]).toEqual(['stopped', false, false]);
  await window.turn('again');
  expect(agent.texts).toEqual(['work', 'again']);
  expect(agent.seen('start')).toHaveLength(1);
  expect(window.texts('notice')).toEqual([]);
});

test.each([
  ['a refused login', 'authorized_keys', /refused the login.*ssh-add/],
  ['an unknown host key', 'known_hosts', /is not known.*check the fingerprint/],
])('%s says what to do, and keeps the message for Retry', async (_, name, advice) => {
  const { window, agent, ssh, connection } = await launchRemote();
  const keys = fs.readFileSync(ssh.file(name));
  fs.writeFileSync(ssh.file(name), '');
  await window.turn('hello');
  const [failed] = window.operations('failed');
  expect(failed.message.text).toBe('hello');
  expect(failed.failure.message).toMatch(advice);
  expect(connection()).toBe('disconnected');

  fs.writeFileSync(ssh.file(name), keys);
  await window.act(failed, 'retry', { profile: window.editor.content.profile });
  await window.quiet();
  expect(agent.texts).toEqual(['hello']);
});
