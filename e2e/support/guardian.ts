import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { expect, type View } from './app';
import { isAlive, type Scratch } from '../../testing/scratch';

function guardiansOf({ pid }: ChildProcess): number[] {
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ');
  return children
    .filter(
      (child) =>
        child && fs.readFileSync(`/proc/${child}/cmdline`, 'utf8').includes('holdfast-guardian'),
    )
    .map(Number);
}

/** Kills the app in a stubborn command, with no launch after it to clean up. */
export async function expectGuarded(view: View, app: ChildProcess, scratch: Scratch) {
  expect(guardiansOf(app), 'A launch starts no guardian').toEqual([]);
  await view.send(`!${scratch.stubbornTool()}`);
  await expect.poll(() => scratch.pidIn('tool-child.pid')).toBeGreaterThan(0);
  const watched = [...guardiansOf(app), scratch.pidIn('tool.pid'), scratch.pidIn('tool-child.pid')];
  expect(watched.map(isAlive)).toEqual([true, true, true]);

  const killedAt = performance.now();
  app.kill('SIGKILL');
  await expect.poll(() => watched.filter(isAlive), { intervals: [10] }).toEqual([]);
  console.log(`All was gone ${Math.round(performance.now() - killedAt)} ms after the kill.`);
}
