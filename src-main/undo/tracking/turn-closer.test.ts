import fs from 'node:fs';
import { expect, test } from 'vitest';
import { contentsOf, sh } from '../../../testing/folders';
import { Main, scratchForTest } from '../../../testing/in-process';
import {
  apply,
  cardsIn,
  cautions,
  launchIn,
  limited,
  tryApply,
  turnAt,
  withWrappedGit,
} from '../../../testing/undo';

const megabyte = 1024 * 1024;

/** Makes the disk look as if it had this much room, less what the project holds. */
function shrinkDisk({ main, scratch }, bytes: number) {
  const used = () => Number(sh(scratch, 'du -sb . | cut -f1'));
  main.parts.hosts.local.disk.freeBytes = async () => Math.max(bytes - used(), 0);
}

test('a turn that passes the folder’s limit keeps its Undo, and the limit is looked at again', async () => {
  const limits = limited({ folderBytes: 100_000, partialBytes: 50_000 });
  const { scratch, window, read } = await launchIn('echo draft > uncommitted', limits);
  await window.turn('!rm uncommitted; head -c 200000 /dev/urandom > large');
  expect(cardsIn(window)).toMatchObject([
    { files: [{ path: 'uncommitted' }], uncovered: [{ path: 'large' }] },
  ]);
  await window.turn('!touch unlisted');
  expect(window.texts('notice')).toEqual([expect.stringContaining('2 GB')]);

  await apply(window, turnAt(window, 'undo'));
  expect(read('uncommitted')).toBe('draft\n');
  sh(scratch, 'rm large');
  await window.turn('!touch listed');
  expect(cardsIn(window).at(-1).files).toMatchObject([{ path: 'listed' }]);
});

test('a turn that leaves less than the least free room keeps its Undo', async () => {
  const launched = await launchIn(
    'echo draft > uncommitted',
    limited({ leastFreeBytes: 20 * megabyte }),
  );
  const { scratch, window } = launched;
  const before = contentsOf(scratch.project);
  shrinkDisk(launched, 21 * megabyte);
  await window.turn('!rm uncommitted; head -c 3M /dev/urandom > large');
  await apply(window, turnAt(window, 'undo'));
  expect(contentsOf(scratch.project)).toEqual(before);
});

test('on a full disk, an undo that frees more than it writes goes through, and another is refused', async () => {
  const launched = await launchIn('head -c 1M /dev/urandom > old; cp old other');
  const { scratch, window } = launched;
  await window.turn('!rm other');
  const before = contentsOf(scratch.project);
  await window.turn('!rm old; head -c 8M /dev/urandom > filler');
  const after = contentsOf(scratch.project);
  shrinkDisk(launched, 8 * megabyte);

  expect((await tryApply(window, turnAt(window, 'undo', 0))).message).toContain('too full');
  expect(contentsOf(scratch.project)).toEqual(after);
  await apply(window, turnAt(window, 'undo'));
  expect(contentsOf(scratch.project)).toEqual(before);
});

test('if the closing checkpoint fails, what a look recorded is ticked and the rest is uncertain', async () => {
  const scratch = scratchForTest();
  sh(scratch, 'echo draft > uncommitted; echo a > a');
  const failing = withWrappedGit(
    scratch,
    '[ -e ~/broken ] && { echo "No space left on device" >&2; exit 128; }',
  );
  const window = await new Main(scratch, failing).window();
  await window.permit('allow');
  scratch.agent.on(
    'go',
    { command: 'rm uncommitted', asks: true },
    { command: 'touch ~/broken; echo b > a', asks: true },
  );
  await window.turn('go');
  expect(cardsIn(window)).toMatchObject([
    {
      files: [{ path: 'uncommitted' }],
      canUndo: true,
      problem: expect.stringContaining('No space'),
    },
  ]);

  fs.rmSync(`${scratch.home}/broken`);
  sh(scratch, 'echo mine > later');
  const uncertain = expect.stringContaining('cut off');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    uncommitted: null,
    a: uncertain,
    later: uncertain,
  });
  await apply(window, turnAt(window, 'undo'));
  expect([...contentsOf(scratch.project).values()]).toEqual([
    '644 b\n',
    '644 mine\n',
    '644 draft\n',
  ]);
  expect(cardsIn(window)[0].problem).toBeUndefined();
});
