import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { applePs } from '../../../testing/apple-ps';
import { scratchForTest, until } from '../../../testing/in-process';
import { isAlive } from '../../../testing/scratch';
import { markerVariable } from '../host';
import { localSystem } from '../systems/local-system';
import { Guardian } from './guardian';

function setUp(procFolder = '/proc') {
  const scratch = scratchForTest();
  applePs(scratch, ['tail']);
  vi.stubEnv('PATH', `${scratch.root}/bin`);
  onTestFinished(() => void vi.unstubAllEnvs());

  const launch = `${scratch.root}:launch:`;
  const start = (line: string, marker?: string) => {
    const env = { ...scratch.environment, ...(marker && { [markerVariable]: marker }) };
    return spawn('sh', ['-c', line], { cwd: scratch.project, env, detached: true, stdio: 'ignore' })
      .pid;
  };
  return { scratch, launch, start, guardian: new Guardian(launch, expect.fail, procFolder) };
}

describe.each([
  ['/proc', '/proc'],
  ['ps', '/nowhere'],
])('with %s, when its pipe closes', (_, procFolder) => {
  test('it ends its own launch’s processes, TERM first, and no others', async () => {
    const { scratch, launch, start, guardian } = setUp(procFolder);
    await guardian.watch();
    start(scratch.stubbornTool(), `${launch}a`);
    start(
      'trap "touch warned; exit" TERM; echo $$ > polite.pid; while :; do sleep 0.1; done',
      `${launch}b`,
    );
    start(
      `(env -u ${markerVariable} sh -c 'echo $$ > unmarked.pid; exec sleep 600' &); exec sleep 600`,
      `${launch}c`,
    );
    const others = [
      start('exec sleep 600', `${scratch.root}:relaunch:a`),
      start(`sleep 600; : ${markerVariable}=${launch}quoted`),
    ];
    const names = ['tool', 'tool-child', 'polite', 'unmarked'];
    await until(() => names.every((name) => scratch.pidIn(`${name}.pid`)));

    await guardian.close();
    expect(names.filter((name) => isAlive(scratch.pidIn(`${name}.pid`)))).toEqual([]);
    expect(fs.existsSync(`${scratch.project}/warned`)).toBe(true);
    expect(others.map(isAlive)).toEqual([true, true]);
  });
});

test('a record is proof only with the right birth time, and a name cannot forge one', async () => {
  const { scratch, start, guardian } = setUp();
  fs.copyFileSync('/bin/sleep', scratch.write('orchard/a) S 1 1 1\nb', ''));
  fs.chmodSync(`${scratch.project}/a) S 1 1 1\nb`, 0o700);
  const pids = [start('exec ./a* 600'), start('exec sleep 600'), start('exec sleep 600')];
  await until(() => fs.readFileSync(`/proc/${pids[0]}/comm`, 'utf8').startsWith('a)'));
  const table = await (await localSystem()).table.read();
  const [recorded, reused, unborn] = pids.map((pid) => table.find((one) => one.pid === pid));

  guardian.record('marker', [
    recorded,
    { ...reused, birth: 'other/1' },
    { ...unborn, birth: null },
  ]);
  await guardian.watch();
  await guardian.close();
  expect(pids.map(isAlive)).toEqual([false, true, true]);
});
