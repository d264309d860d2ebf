import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { markerVariable } from '../host';
import { RemoteProcessTable } from './remote-process-table';

const grepWithoutZ = 'grep() { case $1 in -az*) return 2 ;; esac; command grep "$@"; }';

test.each([
  { lacks: '/proc', prelude: '', proc: '/no-proc', marker: null },
  { lacks: 'grep -z', prelude: grepWithoutZ, proc: '/proc', marker: 'mine' },
])('a host without $lacks still proves identity', async ({ prelude, proc, marker }) => {
  const ask = async (script: string) =>
    String(spawnSync('sh', ['-c', `${prelude}\n${script}`], { maxBuffer: 1e8 }).stdout);
  const table = new RemoteProcessTable({ ask }, proc);
  const child = spawn('/bin/sleep', ['600'], { detached: true, env: { [markerVariable]: 'mine' } });
  onTestFinished(() => void child.kill());
  const exit = once(child, 'exit');

  const found = (await table.read()).find(({ pid }) => pid === child.pid);
  expect(found).toMatchObject({ leader: child.pid, command: '/bin/sleep 600', marker });
  await table.signal([{ ...found, birth: `${found.birth}0` }], 'SIGKILL');
  await table.signal([found], 'SIGTERM');
  expect(await exit).toEqual([null, 'SIGTERM']);
});

test('a process that changes during the scan is never a mix of two states', async () => {
  const stat = (pid: number, leader: number, start: number) =>
    `${pid}/stat:${pid} (sh) S 5 ${leader} ${leader} ${'0 '.repeat(15)}${start} 0`;
  const records = [
    stat(7, 5, 100),
    stat(8, 5, 100),
    ...[7, 8].map((pid) => `${pid}/environ:${markerVariable}=mine`),
    `./${stat(7, 7, 100)}`,
    `./${stat(8, 8, 200)}`,
  ];
  const table = new RemoteProcessTable({
    ask: async () => ['proc', 2, 'b', ...records].join('\0'),
  });
  expect(await table.read()).toMatchObject([{ pid: 7, leader: 7, birth: 'b/100', marker: 'mine' }]);
});
