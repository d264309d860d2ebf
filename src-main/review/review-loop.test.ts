import { expect, test } from 'vitest';
import { commitAll, sh } from '../../testing/folders';
import { reviewer } from '../../testing/review';
import { launchIn } from '../../testing/undo';

test('Since I looked shows what changed after a file was marked as viewed, also after a restart', async () => {
  const { main, scratch, window } = await launchIn(`seq 30 > a; seq 3 > b; ${commitAll}`);
  await window.turn('!sed -i s/^2$/tpyo/ a; echo new >> b');
  const { ask, find, summary } = reviewer(window);
  expect(await summary('viewed')).toEqual(['a +1 -1', 'b +1 -0']);
  await ask('markViewed', { file: await find('session', 'a'), isViewed: true });
  await ask('markViewed', { file: await find('uncommitted', 'b'), isViewed: true });
  expect(await summary('viewed')).toEqual([]);

  await window.turn('!sed -i s/tpyo/typo/ a');
  sh(scratch, 'echo mine >> b');
  const later = reviewer(await (await main.restart()).window(window.editor.id));
  expect(await later.changedLines('viewed', 'a')).toEqual(['-2 tpyo', '+2 typo']);
  expect(await later.changedLines('viewed', 'b')).toEqual(['+5 mine']);
  await later.ask('markViewed', { file: await later.find('viewed', 'a'), isViewed: true });
  expect(await later.summary('viewed')).toEqual(['b +1 -0']);
});

test('a changed line names the turn that wrote or removed it, after other lines have moved it', async () => {
  const { scratch, window } = await launchIn(`seq 30 > a; ${commitAll}`);
  await window.turn('!sed -i s/^10$/first/ a');
  await window.turn('!sed -i "1i second" a; sed -i /^20$/d a');
  sh(scratch, 'sed -i "1i mine" a');
  const { ask, find } = reviewer(window);
  const file = await find('uncommitted', 'a');
  const turnOf = (side, line) => ask('findTurnOfLine', { file, side, line });

  expect(await turnOf('new', 1)).toBeNull();
  expect((await turnOf('new', 2)).message).toContain('second');
  expect((await turnOf('old', 20)).message).toContain('second');
  const { position } = await turnOf('new', 12);
  const { items } = window.stores.transcript.state.getState();
  expect(items.find((item) => item.position === position).body.text).toContain('first');
});

test('a mark never makes Since I looked read a file outside the folder', async () => {
  const { scratch, window } = await launchIn(
    `mkdir ../outside; echo secret > ../outside/key; ln -s ../outside link; ${commitAll}`,
  );
  await window.turn('!echo new > a');
  const { ask, find, summary } = reviewer(window);
  const { storeId } = await find('session', 'a');
  for (const path of [`${scratch.root}/outside/key`, '../outside/key', 'link/key']) {
    await ask('markViewed', { file: { path, storeId, before: null, after: null }, isViewed: true });
  }
  expect(await summary('viewed')).toEqual(['a +1 -0']);
});
