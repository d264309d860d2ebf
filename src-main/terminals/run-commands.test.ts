import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { launch, Main } from '../../testing/in-process';
import { launchRemote } from '../../testing/remote';
import { reviewer } from '../../testing/review';
import { isAlive } from '../../testing/scratch';
import { ShownTerminal } from '../../testing/terminals';
import { anotherWorktree, launchInWorktree } from '../../testing/worktrees';
import { parseNetstat, parsePorts } from '../hosts/processes/listening-ports';

/** It takes a moment to shut down after Ctrl+C, as real servers do. */
const server = `import os, signal, socket, sys, time
listener = socket.create_server(('127.0.0.1', int(os.environ.get('HOLDFAST_PORT', 0))))
print('pid', os.getpid(), 'port', listener.getsockname()[1])
signal.signal(signal.SIGINT, lambda *_: (time.sleep(0.7), print('closed cleanly'), sys.exit()))
time.sleep(600)`;

async function startServer(window, scratch) {
  const { path } = window.stores.library.state
    .getState()
    .workspaces.get(window.editor.stored.workspaceId);
  const line = `python3 ${scratch.write('server.py', server)}`;
  await window.stores.runCommands.saveAndStart(path, { name: 'dev', line });
  const run = new ShownTerminal(window);
  await expect.poll(() => run.tab?.ports).toHaveLength(1);
  return run;
}

const pidsIn = ({ text }) => text.match(/(?<=^pid )\d+/gm).map(Number);

describe.each([
  ['local', launch],
  ['ssh', () => launchRemote()],
])('%s', (_, start) => {
  test('a Run command shows its port, runs once, restarts and stops', async () => {
    const { window, scratch } = await start();
    const run = await startServer(window, scratch);
    expect(run.text).toContain(`port ${run.tab.ports[0]}`);

    await window.stores.runCommands.start('dev');
    await window.stores.runCommands.start('dev', { restarts: true });
    await run.shows(/closed cleanly.*pid \d+/s);
    expect(pidsIn(run).map(isAlive)).toEqual([false, true]);

    await window.stores.terminals.stop(run.id);
    await run.reaches('ended');
    expect(run.tab).toMatchObject({ state: { reason: 'Stopped.' }, ports: [], programs: [] });
    expect(pidsIn(run).map(isAlive)).toEqual([false, false]);
  });
});

test('two worktrees run theirs at once, and block neither the queue nor a commit', async () => {
  const { window, scratch, inTree } = await launchInWorktree('echo a > a');
  const other = await anotherWorktree(window, 'Prune the plums');
  const runs = [await startServer(window, scratch), await startServer(other, scratch)];
  expect(runs[1].tab.ports[0] - runs[0].tab.ports[0]).toBe(10);

  await window.turn('!echo b > a');
  const { branch } = window.session.worktree;
  expect(await reviewer(window).commit(['a'], 'Ripen', { branch })).toMatchObject({ ok: true });
  expect(inTree('git log -1 --format=%s')).toBe('Ripen\n');
  expect(runs.map(({ tab }) => tab.state.phase)).toEqual(['running', 'running']);
});

test('after a restart a Run command has its text, and does not run', async () => {
  const { main, window, scratch } = await launch();
  const [pid] = pidsIn(await startServer(window, scratch));
  await main.close();
  expect(isAlive(pid)).toBe(false);
  const run = new ShownTerminal(await new Main(scratch).window());
  await run.shows(`pid ${pid}`);
  expect(run.tab).toMatchObject({ kind: 'run', state: { phase: 'ended' } });
});

const scripts = { test: 'vitest', predev: 'x', dev: 'vite', 'a b;c': 'y', '--help': 'z', odd: 1 };
const json = JSON.stringify({ scripts }, null, 2);

test.each([
  ['plain', json],
  ['with a BOM and CRLF', `\uFEFF${json.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', Buffer.from(`\uFEFF${json}`, 'utf16le')],
])('the scripts of a package.json saved %s are offered, and none runs', async (_, content) => {
  const { window, scratch } = await launch();
  scratch.write('orchard/package.json', content);
  scratch.write('orchard/pnpm-lock.yaml', '');
  scratch.write(
    'orchard/Makefile',
    'CC := $(shell touch ran)\r\n.PHONY: serve\r\nserve: a\r\n\tx: y\r\n',
  );
  const { value } = await window.stores.runCommands.listScripts();
  expect(value.map(({ line }) => line)).toEqual([
    'pnpm run dev',
    'make serve',
    'pnpm run test',
    "pnpm run 'a b;c'",
  ]);
  expect(fs.readdirSync(scratch.project)).toHaveLength(3);
});

test('ports are read from lsof, and from a translated netstat', () => {
  expect(parsePorts('p41\nf23\nn[::1]:5173\nf24\nn*:80\nn127.0.0.1:5173\n')).toEqual([80, 5173]);
  const netstat = `  Proto  Lokale Adresse   Remoteadresse   Status     PID\r
  TCP    [::1]:5173       [::]:0          ABHÖREN    41\r
  TCP    127.0.0.1:50000  127.0.0.1:5173  HERGESTELLT 41\r
  TCP    0.0.0.0:135      0.0.0.0:0       ABHÖREN    4\r\n`;
  expect(parseNetstat(netstat, [41])).toEqual([5173]);
});
