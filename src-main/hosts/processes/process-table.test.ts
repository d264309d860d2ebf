import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { ownedProcesses } from './process-family';
import { parseMacProcesses, parseWindowsProcesses } from './process-table';
import { LinuxProcessTable, parseStat } from './process-table-linux';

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

test.each([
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

test('Windows: a parent that is younger than its child is a reused pid', () => {
  const row = (ProcessId, ParentProcessId, Birth) => ({
    ProcessId,
    ParentProcessId,
    Birth,
    Name: 'a.exe',
    CommandLine: null,
  });
  const rows = [
    row(4, 0, null),
    row(10, 4, '134100000000000020'),
    row(11, 10, '134100000000000021'),
    row(12, 10, '134100000000000019'),
  ];
  const parsed = parseWindowsProcesses(`\ufeff${JSON.stringify(rows)}\r\n`);
  expect(parsed.map(({ parent }) => parent)).toEqual([0, 0, 10, 0]);
  expect(parsed[0]).toMatchObject({ birth: null, command: 'a.exe' });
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
