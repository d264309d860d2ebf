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
