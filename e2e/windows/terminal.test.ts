import { once } from 'node:events';
import net from 'node:net';
import { spawn } from 'node-pty';
import { expect, onTestFinished, test } from 'vitest';
import { MissingCommandError } from '../../src-main/hosts/host';
import { LocalHost } from '../../src-main/hosts/local-host';
import { Main, scratchForTest, until } from '../../testing/in-process';
import { scopeOn } from '../../testing/scope';
import { isAlive } from '../../testing/scratch';
import { openShell, ShownTerminal } from '../../testing/terminals';
import { leaves, node, staysAs } from './programs';

const isWine = process.env.WINEPREFIX !== undefined;

/** Node's test runner prints the reason beside the skipped test. */
const exceptUnderWine = (reason: string) => test.skipIf(isWine && reason);

function setUp() {
  const scratch = scratchForTest();
  const host = new LocalHost(scratch.data, async () => scratch.environment);
  return { scratch, host, cwd: scratch.project };
}

test('a terminal’s program is found on the PATH, and its shell is PowerShell', async () => {
  const { host, cwd, scratch } = setUp();
  const { program } = await host.inTerminal(node(''), cwd);
  expect(program.command.toLowerCase()).toBe(process.execPath.toLowerCase());
  scratch.write('orchard/only-here.exe', '');
  await expect(host.inTerminal({ command: 'only-here', args: [] }, cwd)).rejects.toThrow(
    MissingCommandError,
  );
  expect(await host.interactiveShell()).toEqual({ command: 'powershell', args: ['-NoLogo'] });
});

// Wine cannot start node-pty's conpty.dll, so there this test uses Wine's own ConPTY, which gives no output.
test('a program whose pid arrives late joins a job, with the child that it already has', async () => {
  const { host, cwd, scratch } = setUp();
  const scope = scopeOn(host, cwd);
  const command = await scope.prepare(node(`${leaves('child')}; ${staysAs('program')}`), {});
  const { program, onStarted } = await host.inTerminal(command, cwd);
  const options = { cwd, env: program.env, useConptyDll: !isWine };
  const pty = spawn(program.command, [...program.args], options);
  expect(pty.pid).toBe(0);

  const pids = () => ['program.pid', 'child.pid'].map((name) => scratch.pidIn(name));
  await until(() => pids().every(Boolean));
  expect(pty.pid).toBe(pids()[0]);
  onStarted(pty.pid);
  expect((await scope.list()).map(({ pid }) => pid).sort()).toEqual(pids().sort());
  expect(await scope.reapAll()).toEqual([]);
  expect(pids().map(isAlive)).toEqual([false, false]);
});

test.skipIf(!isWine)('a tab says so when ConPTY cannot start', async () => {
  const scratch = scratchForTest();
  scratch.write('bin/pwsh.exe', '');
  const window = await new Main(scratch).window();
  await window.stores.terminals.openShell();
  const shell = new ShownTerminal(window);
  await shell.reaches('ended');
  expect(shell.tab.state.reason).toBe('The terminal could not be opened. Cannot launch conpty');
});

exceptUnderWine('Wine cannot start conpty.dll, and its PowerShell is a stub')(
  'PowerShell runs on a tty, and closing its tab ends a detached process',
  async () => {
    const scratch = scratchForTest();
    const window = await new Main(scratch).window();
    const shell = await openShell(window);
    const script = scratch.write(
      'leave.cjs',
      `const child_process = require('child_process'); ${leaves('orphan')};
      console.log('tty', process.stdout.isTTY)`,
    );
    shell.type(`node "${script}"\r`);
    await shell.shows('tty true');
    const pid = await until(() => scratch.pidIn('orphan.pid'));
    await window.stores.terminals.close(shell.id, true);
    await expect.poll(() => isAlive(pid)).toBe(false);
  },
);

async function listen() {
  const server = net.createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return (server.address() as net.AddressInfo).port;
}

test('netstat runs, and no port is reported for a process that has none', async () => {
  await listen();
  expect(await setUp().host.listeningPorts([process.ppid])).toEqual([]);
});

exceptUnderWine('Wine’s netstat prints no pids')('a process’s port is found', async () => {
  const port = await listen();
  expect(await setUp().host.listeningPorts([process.pid])).toContain(port);
});
