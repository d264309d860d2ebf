import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../../testing/folders';
import { Main, scratchForTest } from '../../../testing/in-process';
import {
  apply,
  cardsIn,
  cautions,
  launchIn,
  storeOf,
  tryApply,
  turnAt,
  withWrappedGit,
} from '../../../testing/undo';
import { CheckpointSpace } from '../../housekeeping/checkpoint-space';

const indexLockOf = (main) => {
  const folder = `${storeOf(main)}/indexes`;
  return `${folder}/${fs.readdirSync(folder)[0]}.lock`;
};

/** Shell code that finds the loose object with this text. */
const objectOf = (text) =>
  `id=$(echo ${text} | git hash-object --stdin); object=objects/\${id:0:2}/\${id:2}; chmod u+w $object`;

test('a lock that a kill left in the store is cleared', async () => {
  const { main, window } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  fs.writeFileSync(indexLockOf(main), '');
  await window.turn('!echo c > a');
  expect([cardsIn(window).length, window.texts('notice')]).toEqual([2, []]);
});

test('with a store that cannot be written, a turn runs and borrows no older checkpoint', async () => {
  const { scratch, main, window, read } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  // Modes do not bind root, but no one can replace a folder with a file.
  fs.mkdirSync(indexLockOf(main));
  sh(scratch, 'echo user > a');
  await window.turn('!echo c > a');
  expect(window.texts('notice')).toEqual([expect.stringContaining('This turn has no checkpoint')]);
  expect(await tryApply(window, turnAt(window, 'undo')).catch(() => 'refused')).toBe('refused');
  expect([read('a'), cardsIn(window).length]).toEqual(['c\n', 1]);
});

test('after the whole store is zero-filled, the next turn has its Undo', async () => {
  const { scratch, main, window, read } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  sh(scratch, 'chmod -R u+w .; find . -type f -exec shred -n 0 -z -x {} +', storeOf(main));

  await window.turn('!echo c > a');
  await apply(window, turnAt(window, 'undo'));
  expect([read('a'), window.texts('notice')]).toEqual(['b\n', []]);
  expect(await cautions(window, turnAt(window, 'undo', 0))).toEqual({
    a: 'Its stored version is damaged',
  });
});

test.for(['rm $object', 'shred -n 0 -z -x $object', 'truncate -s 12 $object', ': > $object'])(
  'after “%s”, only the file that needs that object loses its Undo',
  async (damage) => {
    const { scratch, main, window, read } = await launchIn('echo a > a; echo b > b; echo z > z');
    await window.turn('!echo 1 > b');
    await window.turn('!echo 2 > a; echo 3 > z');
    sh(scratch, `${objectOf('z')}; ${damage}`, storeOf(main));
    await window.turn('!touch later');

    for (const index of [2, 1, 0]) await apply(window, turnAt(window, 'undo', index));
    expect([...contentsOf(scratch.project).keys()].map(read)).toEqual(['a\n', 'b\n', '3\n']);
    expect(window.items.flatMap(({ leftAlone = [] }) => leftAlone)).toEqual([
      { path: 'z', reason: 'Its stored version is damaged' },
    ]);
  },
);

test('a lost object whose file is still in the folder is stored again', async () => {
  const { scratch, main, window, read } = await launchIn('echo a > a; echo kept > kept');
  await window.turn('!echo b > a');
  sh(scratch, `${objectOf('kept')}; rm $object`, storeOf(main));
  await new CheckpointSpace(main.parts).sweep(Date.now());
  await window.turn('!rm kept');
  await apply(window, turnAt(window, 'undo'));
  expect(read('kept')).toBe('kept\n');
});

test('a git that fails for a while costs no earlier turn its Undo', async () => {
  const scratch = scratchForTest();
  sh(scratch, `echo a > a; ${commitAll}`);
  const failing = withWrappedGit(
    scratch,
    '[ -e ~/broken ] && { echo "You have not agreed to the Xcode license." >&2; exit 69; }',
  );
  const window = await new Main(scratch, failing).window();
  await window.turn('!echo b > a');
  const broken = scratch.write('home/broken', '');
  await window.turn('!touch unlisted');
  await new CheckpointSpace(window.main.parts).sweep(Date.now());
  expect(window.texts('notice')).toEqual([expect.stringContaining('Xcode license')]);

  fs.rmSync(broken);
  await apply(window, turnAt(window, 'undo'));
  expect(fs.readFileSync(`${scratch.project}/a`, 'utf8')).toBe('a\n');
});

test('a file that git’s own check objects to is no damage', async () => {
  const modules = String.raw`printf '[submodule "a"]\npath = a\nurl = -b\n' > .gitmodules`;
  const { scratch, main, window } = await launchIn(`${modules}; echo z > z`);
  const before = contentsOf(scratch.project);
  await window.turn('!rm .gitmodules');
  await window.turn('!rm z');
  sh(scratch, `${objectOf('z')}; truncate -s 12 $object`, storeOf(main));
  expect(await tryApply(window, turnAt(window, 'undo'))).toMatchObject({ ok: false });
  await apply(window, turnAt(window, 'undo', 0));
  expect(contentsOf(scratch.project).get('.gitmodules')).toBe(before.get('.gitmodules'));
});
