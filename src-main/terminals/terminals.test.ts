import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { launch, Main, until } from '../../testing/in-process';
import { launchRemote } from '../../testing/remote';
import { isAlive } from '../../testing/scratch';
import { openShell, ShownTerminal } from '../../testing/terminals';
import { launchInWorktree, shelve } from '../../testing/worktrees';
import { Connection } from '../hosts/ssh/connection';
import { HostedTerminal } from './pty-host/hosted-terminal';

/** Starts a job with nohup, a detached one, and a detached one that has no marker. */
async function leaveJobs(shell, scratch) {
  const job = (name) => `sh -c 'echo $$ > ${name}.pid; trap "" HUP TERM; exec sleep 600'`;
  await shell.run(
    `nohup ${job('a')} >/dev/null & setsid -f ${job('b')}; env -i setsid -w ${job('c')} &`,
  );
  return Promise.all(['a', 'b', 'c'].map((name) => until(() => scratch.pidIn(`${name}.pid`))));
}

/** Resolves when the terminals' process has been told to start the shell. */
async function openUnshownShell(window) {
  const spawn = vi.spyOn(HostedTerminal.prototype, 'spawn');
  await window.stores.terminals.openShell();
  await until(() => spawn.mock.calls.length > 0);
  spawn.mockRestore();
}

describe.each([
  ['local', launch],
  ['ssh', () => launchRemote()],
])('%s', (_, start) => {
  test('a login shell runs on a tty in the folder, and follows a resize', async () => {
    const { window, scratch } = await start();
    const shell = await openShell(window);
    shell.feed.send({ type: 'resize', cols: 101, rows: 31 });
    await shell.run('shopt -q login_shell && echo "$PWD $TERM é漢"');
    expect(shell.text).toContain(`${scratch.project} xterm-256color é漢`);
    await shell.run('stty size; echo ~.');
    expect(shell.text).toContain('31 101');
    expect(shell.tab).toMatchObject({ name: 'bash', programs: [] });

    shell.type('exit\r');
    await until(() => !shell.tab && !window.stores.terminals.isOpen);
  });

  test('a shell starts at the size of the page that first shows it', async () => {
    const { window, scratch } = await start();
    fs.writeFileSync(path.join(scratch.home, '.bash_profile'), 'echo "began at $(stty size)"\n');
    await openUnshownShell(window);
    await new ShownTerminal(window, undefined, { cols: 101, rows: 31 }).shows('began at 31 101');
  });

  test('closing asks if something runs, and then ends detached processes too', async () => {
    const { window, scratch } = await start();
    const shell = await openShell(window);
    const pids = await leaveJobs(shell, scratch);
    expect(await window.stores.terminals.close(shell.id)).toContain('sleep 600');
    expect(pids.filter(isAlive)).toEqual(pids);
    expect(await window.stores.terminals.close(shell.id, true)).toEqual([]);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('a command’s last lines arrive before its exit, even if the page is slow', async () => {
    const { window } = await start();
    await window.stores.terminals.runLine('read -r go; seq 60000; exit 3');
    const shown = new ShownTerminal(window);
    await shown.reaches('running');
    shown.type('\r');
    await shown.reaches('ended');
    expect(shown.tab.state.reason).toBe('The process exited with code 3.');
    await shown.shows(/59999\n60000$/);
    expect(shown.text.match(/^\d+$/gm)).toHaveLength(60000);
  });
});

test('a huge count in an escape sequence freezes neither screen, and an ordinary count works', async () => {
  const { window } = await launch();
  const shell = await openShell(window);
  await shell.run(
    String.raw`for f in S T L M I Z b; do printf 'x\033[2147483647%s' $f; done; printf '\ny\033[9b\n'`,
  );
  expect(shell.text).toContain('xxxxxxx\nyyyyyyyyyy\n');
  await new ShownTerminal(window).shows('xxxxxxx\nyyyyyyyyyy\n');
});

test('an idle shell closes without a question, and one that was replaced asks', async () => {
  const { window } = await launch();
  const idle = await openShell(window);
  await idle.run('true');
  expect(await window.stores.terminals.close(idle.id)).toEqual([]);

  const replaced = await openShell(window);
  replaced.type('exec sleep 600\r');
  await expect.poll(() => replaced.tab.programs).toEqual(['sleep 600']);
});

test('a shell that exits keeps its tab while a job of its own runs', async () => {
  const { window, scratch } = await launch();
  const shell = await openShell(window);
  const pids = await leaveJobs(shell, scratch);
  shell.type('exit\r');
  await shell.reaches('ended');
  expect(isAlive(pids[1])).toBe(true);
  expect(shell.tab.programs).toContain('sleep 600');
});

test('a turn’s Stop spares the terminal', async () => {
  const { window, scratch } = await launch();
  await window.send(`!${scratch.stubbornTool()}`);
  const tool = await until(() => scratch.pidIn('tool.pid'));
  const shell = await openShell(window);
  const pids = await leaveJobs(shell, scratch);
  await window.stop();
  expect(isAlive(tool)).toBe(false);
  expect(pids.filter(isAlive)).toEqual(pids);
  await shell.run('true');
});

test('pages that attach during a flood see each line once', async () => {
  const { window } = await launch();
  await window.stores.terminals.runLine(String.raw`seq -f $'\033[31m%.0f\033[0m' 120000`);
  const first = new ShownTerminal(window);
  await first.shows(/\d{4}/);
  const pages = [first];
  for (let count = 0; count < 3; count++) {
    pages.push(new ShownTerminal(window, first.id));
    await pages.at(-1).shows(/\d/);
  }
  for (const page of pages) {
    await until(() => page.screen.buffer.active.length > 5000 && first.tab.state.phase === 'ended');
    await page.shows(/120000$/);
    const lines = page.text.split('\n').filter((line) => !line.startsWith('$ '));
    const start = Number(lines[0]);
    expect(lines.findIndex((line, index) => line !== String(start + index))).toBe(-1);
  }
});

test('a page that does not keep up pauses the program, until it goes away', async () => {
  const { window, scratch } = await launch();
  await window.stores.terminals.runLine('read -r go; seq 500000; touch finished');
  const { id } = await until(() => window.stores.terminals.state.getState().tabs[0]);
  let received = 0;
  const stuck = window.stores.terminals.connect(id, ({ text = '' }) => (received += text.length));
  await until(() => window.stores.terminals.state.getState().tabs[0].state.phase === 'running');
  stuck.send({ type: 'input', text: '\r' });
  await until(() => received >= 100_000);

  // Another terminal does as much work meanwhile, so the first one had the time to finish.
  await (await openShell(window)).run('seq 500000 | tail -n 1');
  expect(received).toBeLessThan(200_000);
  stuck.close();
  await until(() => fs.existsSync(path.join(scratch.project, 'finished')));
});

test.each([0, 1, 2])('a query gets one answer when %i pages show the terminal', async (count) => {
  const { window, scratch } = await launch();
  const queries = String.raw`\033[H\033[6n\033[c\033[?2004$p\033]11;?\007`;
  await window.stores.terminals.runLine(
    `until [ -e go ]; do sleep 0.05; done; stty -echo -icanon min 0 time 5; printf '${queries}'; cat > got; touch over`,
  );
  const pages = Array.from({ length: count }, () => new ShownTerminal(window));
  for (const page of pages) await page.shows('$ until');
  scratch.write('orchard/go', '');
  await until(() => fs.existsSync(path.join(scratch.project, 'over')));
  expect(fs.readFileSync(path.join(scratch.project, 'got'), 'utf8')).toBe(
    '\x1b[1;1R\x1b[?1;2c\x1b[?2004;2$y\x1b]11;rgb:ffff/ffff/ffff\x1b\\',
  );
});

test('after a crash the last 1,000 lines return as text, above a shell that gets no input', async () => {
  const { main, window, scratch } = await launch();
  const shell = await openShell(window);
  await shell.run('echo ran >> runs; seq 1500');
  shell.type(String.raw`printf '\033[?1049h\033[?1003h\033[?1004h\033[?2004h'; sleep 600` + '\r');
  await until(() => main.rows('SELECT text FROM terminals')[0].text.includes('sleep 600'));

  const recorder = scratch.write(
    'recorder',
    '#!/bin/sh\nstty raw -echo; echo ready; exec cat > input',
  );
  fs.chmodSync(recorder, 0o755);
  const again = await (await main.crash({ environment: { SHELL: recorder } })).window();
  const restored = new ShownTerminal(again);
  expect(restored.tab.state.phase).toBe('restored');
  await again.stores.terminals.reviveShell(restored.id);
  await restored.shows(/\n1500\n.*ready$/s);

  expect(restored.text.split('\n').filter(Boolean)).toHaveLength(1001);
  expect(restored.screen.buffer.active.type).toBe('normal');
  expect(restored.screen.modes).toMatchObject({ mouseTrackingMode: 'none', sendFocusMode: false });
  restored.type('x');
  const read = (name) => fs.readFileSync(path.join(scratch.project, name), 'utf8');
  await expect.poll(() => read('input')).toBe('x');
  expect(read('runs')).toBe('ran\n');
});

test('a quit names the busy terminals, ends them, and keeps their text', async () => {
  const { main, window, scratch } = await launch();
  await openShell(window);
  const shell = await openShell(window);
  const pids = await leaveJobs(shell, scratch);
  await shell.run('echo last-$((1+1))');
  main.dialogs.confirmStopping.mockResolvedValue(true);
  expect(await main.barrier.quit()).toBe(true);
  expect(main.dialogs.confirmStopping.mock.lastCall[0]).toEqual({
    sessions: [],
    terminals: [expect.stringMatching(/^Terminal in orchard: .*sleep 600/)],
  });
  expect(pids.filter(isAlive)).toEqual([]);
  expect(fs.readFileSync(path.join(scratch.home, '.bash_history'), 'utf8')).toContain('last-');

  const again = await new Main(scratch).window();
  expect(again.stores.terminals.state.getState().tabs).toHaveLength(2);
  await new ShownTerminal(again).shows('last-2');
});

test('a terminal opened before a chat’s first message is in that chat’s folder', async () => {
  const main = new Main();
  const first = await main.window(null);
  await (await openShell(first)).run('echo pears > made');

  const window = await (await main.restart()).window(null);
  await window.turn('!cat made');
  expect(window.items.find(({ type }) => type === 'shell').output).toBe('pears\n');
  const shell = new ShownTerminal(window);
  await window.stores.terminals.reviveShell(shell.id);
  await shell.reaches('running');
  shell.type('sleep 600\r');
  await expect.poll(() => shell.tab.programs).toEqual(['sleep 600']);

  const { occupants } = await shelve(window, 'archived');
  expect(occupants).toMatchObject([{ command: 'Terminal: sleep 600' }]);
  expect(window.session.shelf).toBe('active');
  expect(await shelve(window, 'archived', { agreed: [occupants[0].id] })).toBeNull();
  expect(shell.tab).toBeUndefined();
});

test('archiving a worktree names its busy terminal once, and closes its terminals', async () => {
  const { window, tree } = await launchInWorktree('echo a > a');
  await openShell(window);
  const shell = await openShell(window);
  await shell.run('echo "$PWD $HOLDFAST_PORT"');
  expect(shell.text.replaceAll('\n', '')).toMatch(new RegExp(`${tree()} \\d{4}`));
  shell.type('sleep 600\r');
  await expect.poll(() => shell.tab.programs).toEqual(['sleep 600']);

  const { occupants } = await shelve(window, 'archived');
  expect(occupants).toMatchObject([{ command: 'Terminal: sleep 600', isOwned: true }]);
  expect(await shelve(window, 'archived', { agreed: [occupants[0].id] })).toBeNull();
  expect(window.stores.terminals.state.getState().tabs).toEqual([]);
});

test.each([
  [
    'shell',
    ({ scratch }) => (scratch.shell = '/bin/none'),
    'The command “/bin/none” was not found.',
  ],
  ['folder', ({ scratch }) => fs.rmdirSync(scratch.project), 'is missing'],
])('a missing %s is named in the tab', async (_, spoil, reason) => {
  const launched = await launch();
  spoil(launched);
  launched.main.parts.hosts.local.loginEnvironment.forget();
  await launched.window.stores.terminals.openShell();
  const shell = new ShownTerminal(launched.window);
  await shell.reaches('ended');
  expect(shell.tab.state.reason).toContain(reason);
});

test('a lost connection ends the tab, and the next one ends what was left', async () => {
  const { window, scratch, ssh } = await launchRemote();
  const shell = await openShell(window);
  const pids = await leaveJobs(shell, scratch);
  await expect.poll(() => shell.tab.programs).toContain('sleep 600');
  ssh.cut();
  await shell.reaches('ended');
  ssh.restore();
  await window.stores.terminals.reviveShell(shell.id);
  await shell.reaches('running');
  await shell.run('true');
  expect(pids.filter(isAlive)).toEqual([]);
});

test('a lost connection ends a tab that no page has shown yet', async () => {
  const { main, window, ssh } = await launchRemote();
  await openUnshownShell(window);
  ssh.cut();
  await until(() => main.parts.terminals.tabs()[0].state.phase === 'ended');
});

test.each(['the tab closes', 'ssh fails', 'the connection is lost'])(
  'a remote terminal’s script does not stay on the host if %s before it starts',
  async (mishap) => {
    const { main, window, ssh } = await launchRemote();
    const { terminals } = window.stores;
    const stored = Promise.withResolvers<string>();
    const goOn = Promise.withResolvers<void>();
    const { writeTemporary } = Connection.prototype;
    const spy = vi.spyOn(Connection.prototype, 'writeTemporary');
    onTestFinished(() => spy.mockRestore());
    spy.mockImplementation(async function (this: Connection, content) {
      const file = await writeTemporary.call(this, content);
      stored.resolve(file);
      await goOn.promise;
      const failing = { ...this.withTty(''), command: '/bin/false' };
      if (mishap === 'ssh fails') this.withTty = () => failing;
      return file;
    });

    await terminals.openShell();
    new ShownTerminal(window);
    const file = await stored.promise;
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
    if (mishap === 'the tab closes') await terminals.close(main.parts.terminals.tabs()[0].id, true);
    if (mishap === 'the connection is lost') ssh.cut();
    else goOn.resolve();
    await until(() => !fs.existsSync(file));
    goOn.resolve();
  },
);

test('a host that has stopped answering does not hold back a quit', async () => {
  const { main, window, ssh } = await launchRemote();
  const shell = await openShell(window);
  shell.type('sleep 600\r');
  await expect.poll(() => shell.tab.programs).toEqual(['sleep 600']);
  ssh.blackHole();
  main.dialogs.confirmStopping.mockResolvedValue(true);
  const quitting = main.barrier.quit();
  await expect.poll(() => main.dialogs.confirmStopping, { timeout: 4000 }).toHaveBeenCalled();
  expect(await quitting).toBe(true);
});

test('nothing starts in a tab once a quit has ended the terminals', async () => {
  const { main, window } = await launch();
  const shell = await openShell(window);
  shell.type('exit 1\r');
  await shell.reaches('ended');
  await main.parts.terminals.shutDown();
  await window.stores.terminals.reviveShell(shell.id);
  expect(main.parts.terminals.tabs()[0].state.phase).toBe('ended');
});

test('the next new chat does not inherit the folder of a chat that began with a terminal', async () => {
  const window = await new Main().window(null);
  await (await openShell(window)).run('echo pears > made');
  await window.turn('!ls');
  const first = window.stores.terminals.folderId;
  await window.stores.navigation.newSession();
  expect(window.stores.terminals.folderId).not.toBe(first);
});

test('a program that ends leaves no mouse or focus reports for the next one', async () => {
  const { window } = await launch();
  await window.stores.terminals.runLine(String.raw`printf '\033[?1003h\033[?1004h%s\n' left`);
  const shown = new ShownTerminal(window);
  await shown.shows(/^left/m);
  await shown.reaches('ended');
  await expect
    .poll(() => shown.screen.modes)
    .toMatchObject({ mouseTrackingMode: 'none', sendFocusMode: false });
});
