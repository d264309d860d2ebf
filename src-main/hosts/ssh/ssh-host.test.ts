import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'vite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchForTest, until } from '../../../testing/in-process';
import { isAlive } from '../../../testing/scratch';
import { freePort, SshServer } from '../../../testing/ssh-server';
import { openDatabase } from '../../database/open';
import { HostUnreachableError } from '../host';
import { ProcessLedger } from '../processes/process-ledger';
import { parseStat } from '../systems/linux-processes';
import { parseSshLocation } from './ssh-address';
import { connectionFailure } from './ssh-failure';
import { SshHost } from './ssh-host';

const sleeper = { command: 'sleep', args: ['600'] };

async function setUp({ args = [], environment = {}, address: changes = {} } = {}) {
  const scratch = scratchForTest();
  const server = await SshServer.start(scratch);
  const { address } = parseSshLocation(server.location('/'));
  const states: string[] = [];
  const host = new SshHost(
    { ...address, ...changes },
    {
      args: () => [...server.args, ...args],
      environment: async () => ({ ...scratch.environment, ...environment }),
      onState: (state) => states.push(state),
    },
  );
  onTestFinished(() => host.close().then(() => server.stop()));
  return { scratch, server, address, host, states, cwd: scratch.project };
}

async function expectUnreachable(call: Promise<unknown>, message: RegExp) {
  await expect(call).rejects.toThrow(HostUnreachableError);
  await expect(call).rejects.toThrow(message);
}

test('an unknown key is refused, whatever the user has configured', async () => {
  const { host, server, states } = await setUp({ args: ['-o', 'StrictHostKeyChecking=no'] });
  fs.appendFileSync(server.file('ssh_config'), 'StrictHostKeyChecking accept-new\nLogLevel QUIET');
  fs.writeFileSync(server.file('known_hosts'), '');
  await expectUnreachable(host.disk.kindOf('/'), /is not known.*check the fingerprint/);
  expect(fs.readFileSync(server.file('known_hosts'), 'utf8')).toBe('');
  expect(states).toEqual(['connecting', 'disconnected']);
});

test('a changed key is refused', async () => {
  const { host, server } = await setUp({ args: ['-o', 'StrictHostKeyChecking=no'] });
  const otherKey = fs.readFileSync(server.file('user_key.pub'), 'utf8');
  fs.writeFileSync(server.file('known_hosts'), `[127.0.0.1]:${server.port} ${otherKey}`);
  await expectUnreachable(host.processes(), /has changed/);
});

test('a refused login says how to add a key', async () => {
  const { host, server } = await setUp();
  fs.writeFileSync(server.file('authorized_keys'), '');
  await expectUnreachable(host.disk.listFiles('/'), /refused the login.*ssh-add/);
});

test('a closed port is unreachable', async () => {
  const { host } = await setUp({ address: { port: await freePort() } });
  await expectUnreachable(host.isInstalled('sh'), /could not be reached/);
});

test('a host that never answers is unreachable', async () => {
  const { host, server } = await setUp({ args: ['-o', 'ConnectTimeout=1'] });
  server.blackHole();
  await expectUnreachable(host.disk.kindOf('/'), /could not be reached/);
});

// From ssh's words alone, so that no test asks a name server.
test('a name that does not resolve is named', () => {
  const said = 'ssh: Could not resolve hostname box: Name or service not known\r\n';
  const { message } = connectionFailure({ user: null, host: 'box', port: null }, said);
  expect(message).toContain('The host name box was not found');
});

test('a missing ssh says what to install', async () => {
  const { host } = await setUp({ environment: { PATH: '/nowhere' } });
  await expectUnreachable(host.disk.kindOf('/'), /Install the OpenSSH client/);
});

test('calls share one connection, made on demand', async () => {
  const { host, server, states, cwd } = await setUp();
  expect([host.id, states]).toEqual([server.location(''), []]);
  await Promise.all([host.disk.kindOf(cwd), host.processes(), host.spawn(sleeper, cwd)]);
  expect(server.connections).toBe(1);
  await host.close();
  expect(states).toEqual(['connecting', 'connected', 'disconnected']);
});

test('the user’s configuration names the way, and cannot take over the session', async () => {
  const address = { user: null, host: 'box', port: null };
  const { host, server, scratch, cwd } = await setUp({ address });
  const lines = [
    'HostName 127.0.0.1',
    `Port ${server.port}`,
    `User ${server.user}`,
    'Host box',
    'ProxyJump gate',
    'RequestTTY force',
    'RemoteCommand exit',
    'ControlMaster auto',
    'ControlPersist yes',
    `ControlPath ${scratch.root}/shared`,
  ];
  fs.appendFileSync(server.file('ssh_config'), lines.join('\n'));

  const child = await host.spawn({ command: 'echo', args: ['there'] }, cwd);
  expect((await child.stdout.toArray()).join('')).toBe('there\n');
  expect(server.connections).toBe(2);
  expect(fs.existsSync(`${scratch.root}/shared`)).toBe(false);
});

test('perl stands in for setsid, and with neither nothing is started', async () => {
  const { host, scratch, cwd } = await setUp();
  const bin = scratch.folder('bin');
  scratch.write('home/.bashrc', `PATH=${bin}`);
  await expect(host.spawn(sleeper, cwd)).rejects.toThrow('needs “setsid” or “perl”');

  fs.symlinkSync('/usr/bin/perl', path.join(bin, 'perl'));
  const { pid } = await host.spawn(sleeper, cwd);
  expect(parseStat(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'), '').leader).toBe(pid);
});

test('closing ends a try at connecting', async () => {
  const { host, server } = await setUp({ args: ['-o', 'ConnectTimeout=600'] });
  server.blackHole();
  const refused = expectUnreachable(host.disk.kindOf('/'), /was lost/);
  await until(() => server.connections === 1);
  await host.close();
  await refused;
});

test('commands and variables come from the login profile', async () => {
  const { host, scratch, cwd } = await setUp();
  fs.chmodSync(scratch.write('home/bin/-agent', '#!/bin/sh\nprintf %s "$WORD"'), 0o755);
  // An interactive login never gets past this profile.
  const profile = 'case $- in *i*) exit ;; esac; export PATH=$HOME/bin:$PATH WORD="a\nb"';
  scratch.write('home/.profile', profile);
  const child = await host.spawn({ command: '-agent', args: [] }, cwd);
  expect((await child.stdout.toArray()).join('')).toBe('a\nb');
});

test('more processes run at once than the server allows sessions', async () => {
  const { host, cwd } = await setUp();
  const cat = { command: 'cat', args: [] };
  const children = await Promise.all(Array.from({ length: 25 }, () => host.spawn(cat, cwd)));
  expect(await host.disk.kindOf(cwd)).toBe('folder');
  for (const child of children) {
    child.stdin.end(String(child.pid));
    expect((await child.stdout.toArray()).join('')).toBe(String(child.pid));
    expect(await child.stderr.toArray()).toEqual([]);
    expect(await child.exited).toEqual({ code: 0, signal: null });
  }
});

test.each(['cut', 'blackHole'])('%s disconnects, and the next call reconnects', async (fault) => {
  const { host, server, states, cwd } = await setUp();
  const children = await Promise.all(Array.from({ length: 12 }, () => host.spawn(sleeper, cwd)));
  server[fault]();
  const calls = [host.processes(), host.disk.readFile('/nothing', 1), host.disk.listFiles(cwd)];
  await Promise.all(calls.map((call) => expectUnreachable(call, /was lost|not be reached/)));
  for (const child of children) expect(await child.exited).toMatchObject({ disconnected: true });
  expect(states).toEqual(['connecting', 'connected', 'disconnected']);

  server.restore();
  const pids = (await host.processes()).map(({ pid }) => pid);
  expect(pids).toEqual(expect.arrayContaining(children.map(({ pid }) => pid)));
  expect(states.slice(3)).toEqual(['connecting', 'connected']);
});

test('the next launch reaps what a lost connection left', async () => {
  const { host, server, scratch, cwd } = await setUp();
  const log = (what: string) => expect.fail(what);
  const database = openDatabase(scratch.data, log);
  onTestFinished(() => database.close());
  const onLeftover = vi.fn();
  const launch = (folder = scratch.data) => new ProcessLedger(database, folder, log, onLeftover);

  const scope = launch().createScope({ host, cwd });
  const tool = await scope.spawn(await host.shellCommand(scratch.stubbornTool()), 'tool');
  await scope.track(tool);
  const otherScope = launch(scratch.home).createScope({ host, cwd });
  const stranger = await otherScope.spawn(sleeper, 'tool');
  const pids = [tool.pid, await until(() => scratch.pidIn('tool-child.pid')), stranger.pid];
  server.cut();
  await tool.exited;
  server.restore();
  expect(pids.map(isAlive)).toEqual([true, true, true]);

  await launch().clean(host);
  expect(onLeftover).not.toHaveBeenCalled();
  expect(pids.map(isAlive)).toEqual([false, false, true]);
});

test('the master and its private folder go when Holdfast is killed', async () => {
  const { scratch, server, address, host, cwd } = await setUp();
  const outDir = scratch.folder('bundle');
  const outfile = path.join(outDir, 'ssh-host.js');
  const ssr = path.join(import.meta.dirname, 'ssh-host.ts');
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr, outDir, emptyOutDir: false },
  });
  const program = `new (require(${JSON.stringify(outfile)}).SshHost)(${JSON.stringify(address)}, {
    args: () => ${JSON.stringify(server.args)}, environment: async () => process.env, onState() {},
  }).spawn(${JSON.stringify(sleeper)}, ${JSON.stringify(cwd)}).then(() => console.log('running'))`;
  const env = { ...scratch.environment, ELECTRON_RUN_AS_NODE: '1' };
  const app = spawn(process.execPath, ['-e', program], { env });
  await once(app.stdout, 'data');

  const children = (await host.processes()).filter(({ parent }) => parent === app.pid);
  const master = children.find(({ command }) => command.includes('ControlMaster=yes'));
  const folder = path.dirname(/ -S (\S+)/.exec(master.command)[1]);
  app.kill('SIGKILL');
  await until(() => !children.some(({ pid }) => isAlive(pid)) && !fs.existsSync(folder));
});
