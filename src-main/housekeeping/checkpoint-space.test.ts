import fs from 'node:fs';
import { expect, test } from 'vitest';
import { contentsOf, sh } from '../../testing/folders';
import { apply, cardsIn, launchIn, limited, storeOf, turnAt } from '../../testing/undo';
import { anotherWorktree, launchInWorktree, shelve } from '../../testing/worktrees';
import { CheckpointSpace } from './checkpoint-space';

const day = 24 * 60 * 60_000;
const rewrite = 'head -c 400000 /dev/urandom > a';

/** Cleans up as if this many days had passed, and says which turns can still be undone. */
async function sweep(window, days: number) {
  await new CheckpointSpace(window.main.parts).sweep(Date.now() + days * day);
  await window.quiet();
  return cardsIn(window).map(({ canUndo }) => canUndo);
}

test('Settings measures, switches off and clears a project’s checkpoints', async () => {
  const { scratch, main, window } = await launchIn('head -c 100000 /dev/urandom > a');
  const { settings } = window.stores;
  const usage = async () => (await settings.measureCheckpoints()).at(-1);
  await window.turn('!echo b > a');
  const store = storeOf(main);
  expect((await usage()).bytes).toBeGreaterThan(100_000);

  await settings.change(['projects', scratch.project, 'checkpoints'], false);
  await window.turn('!echo c > a');
  await settings.clearCheckpoints(window.session.workspaceId);
  await window.quiet();
  expect(await usage()).toMatchObject({ bytes: 0, isOn: false });
  expect(cardsIn(window)).toMatchObject([{ count: 1, canUndo: false }]);
  expect([fs.existsSync(store), window.texts('notice')]).toEqual([false, []]);
});

test('past the limit or 30 days the oldest turns lose Undo, but never those of the last day', async () => {
  const { scratch, main, window } = await launchIn(rewrite, limited({ freeableBytes: 1_000_000 }));
  const stranger = scratch.write('data/checkpoints/unknown/HEAD', '');
  for (let turn = 0; turn < 4; turn++) await window.turn(`!${rewrite}`);
  const leftover = `${storeOf(main)}/objects/pack/tmp_pack_left`;
  sh(scratch, `touch -d yesterday ${leftover}`);

  expect(await sweep(window, 0)).toEqual([true, true, true, true]);
  expect(window.texts('notice')).toEqual([expect.stringContaining('over its limit')]);
  expect(fs.existsSync(leftover)).toBe(false);
  expect(await sweep(window, 2)).toEqual([false, false, true, true]);
  expect(await sweep(window, 29)).toEqual([false, false, true, true]);
  expect(await sweep(window, 31)).toEqual([false, false, false, false]);
  expect(fs.readdirSync(`${scratch.data}/checkpoints`)).toEqual(['unknown']);
  expect([fs.existsSync(stranger), main.logged]).toEqual([true, []]);
});

test('the only copy of what an undo removed stays for 30 days, whatever the limit', async () => {
  const { scratch, window } = await launchIn(rewrite, limited({ freeableBytes: 1 }));
  await window.turn(`!${rewrite}`);
  await window.turn(`!${rewrite}`);
  const removed = contentsOf(scratch.project);
  await apply(window, turnAt(window, 'undo'));

  expect(await sweep(window, 29)).toEqual([false, true]);
  await apply(window, turnAt(window, 'redo'));
  expect(contentsOf(scratch.project)).toEqual(removed);
});

test('worktrees share their project’s store, and archived ones cost no turn its Undo', async () => {
  const { scratch, main, window } = await launchInWorktree(`${rewrite}; echo old > b`, {
    first: '!echo new > b',
    ...limited({ freeableBytes: 100_000 }),
  });
  for (const name of ['one', 'two', 'three']) {
    await shelve(await anotherWorktree(window, `!echo ${name} > b`), 'archived');
  }
  expect(await sweep(window, 2)).toEqual([true]);

  const stores = `${scratch.data}/checkpoints`;
  expect(fs.readdirSync(stores)).toHaveLength(1);
  expect(Number(sh(scratch, 'find . -type f -exec cat {} + | wc -c', stores))).toBeLessThan(
    1.2 * 400_000,
  );
  await apply(window, turnAt(window, 'undo'));
  expect(main.logged).toEqual([]);
});
