import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { applePs } from '../../../testing/apple-ps';
import { scratchForTest } from '../../../testing/in-process';
import { isAlive } from '../../../testing/scratch';
import { scopeOn } from '../../../testing/scope';
import { LocalHost } from '../local-host';
import { ownedProcesses } from '../processes/process-family';
import { LinuxProcessTable, parseStat } from './linux-processes';
import { macProcessTable, parseMacProcesses } from './mac-processes';
import { posix } from './posix';

test('Linux: a name may hold brackets and spaces, and a zombie is dead', () => {
  const stat = (state) => `42 (a) b (c) ${state} 7 42 40 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 12345 0 0`;
  expect(parseStat(stat('S'), 'boot')).toEqual({
    pid: 42,
    parent: 7,
    leader: 40,
    birth: 'boot/12345',
    command: 'a) b (c',
  });
  expect(parseStat(stat('Z'), 'boot')).toBeNull();
  expect(parseStat(stat('S').replace('-1 0', '-1 2129984'), 'boot'), 'The kernel’s').toBeNull();
});

test.runIf(process.platform === 'linux').each([
  ['an empty environment', {}, null],
  ['a marker past the first read', { A: 'a'.repeat(100_000), HOLDFAST_RUNTIME: 'm1' }, 'm1'],
])('Linux: a real process with %s', async (_, env, marker) => {
  const child = spawn('/bin/sleep', ['600'], { env });
  onTestFinished(() => void child.kill());
  await once(child, 'spawn');
  const table = new LinuxProcessTable();
  await expect
    .poll(async () => (await table.read()).find(({ pid }) => pid === child.pid))
    .toMatchObject({ parent: process.pid, marker, command: '/bin/sleep 600' });
});

test('macOS: the marker counts in the environment, not in an argument', () => {
  const lines = [
    '  501     1   501 Ss   Fri Dec  4 09:15:02 2026     node agent.js',
    '  502   501   502 R+   Fri Dec 25 10:00:00 2026     grep HOLDFAST_RUNTIME=m1 log',
    '  503   501   501 Z    Fri Dec 25 10:00:01 2026     <defunct>',
  ];
  const withEnvironment = [
    `${lines[0]} HOME=/Users/a HOLDFAST_RUNTIME=m1 X=1`,
    `${lines[1]} HOME=/Users/a`,
  ];
  expect(parseMacProcesses(lines.join('\n'), withEnvironment.join('\n'))).toEqual([
    {
      pid: 501,
      parent: 1,
      leader: 501,
      birth: 'Fri Dec  4 09:15:02 2026',
      marker: 'm1',
      command: 'node agent.js',
    },
    {
      pid: 502,
      parent: 501,
      leader: 502,
      birth: 'Fri Dec 25 10:00:00 2026',
      marker: null,
      command: 'grep HOLDFAST_RUNTIME=m1 log',
    },
  ]);
});

test('macOS: Stop ends an orphan whose environment is hidden, and spares an earlier turn’s', async () => {
  const scratch = scratchForTest();
  const table = macProcessTable(applePs(scratch));
  const host = new LocalHost(
    scratch.data,
    async () => scratch.environment,
    undefined,
    async () => posix(table),
  );
  const scope = scopeOn(host, scratch.project);
  const leave = async (name) => {
    await scope.beginTurn();
    const child = await scope.spawn(
      await host.shellCommand(`sleep 600 & echo $! > ${name}`),
      'tool',
    );
    await child.exited;
    return scratch.pidIn(name);
  };
  const [earlier, later] = [await leave('earlier'), await leave('later')];
  expect(await host.processes()).toContainEqual(
    expect.objectContaining({ pid: later, marker: null }),
  );

  await scope.reapTurn();
  expect([earlier, later].map(isAlive)).toEqual([true, false]);
  await scope.reapAll();
  expect(isAlive(earlier)).toBe(false);
});

test('Holdfast, its ancestors and their other children are never owned, marker or not', () => {
  const process = (pid, parent, leader, marker, birth = 'b') => ({
    pid,
    parent,
    leader,
    marker,
    birth,
    command: '',
  });
  const table = [
    process(10, 1, 10, 'm'),
    process(11, 10, 10, 'm'),
    process(12, 10, 10, null),
    process(20, 11, 20, 'm'),
    process(21, 20, 21, null),
    process(22, 1, 20, null),
    process(23, 20, 20, null, null),
  ];
  const owned = ownedProcesses(table, 11, ({ marker }) => marker === 'm');
  expect(owned.map(({ pid }) => pid).sort()).toEqual([20, 21, 22]);
});
