import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { contentsOf, sh } from '../../testing/folders';
import { Main, scratchForTest } from '../../testing/in-process';
import { reviewer } from '../../testing/review';
import { apply, cardsIn, cautions, turnAt, undoRewind } from '../../testing/undo';
import { shelve } from '../../testing/worktrees';
import { pinnedV5, placeV5 } from './place-v5';

const expected = pinnedV5('expected.json');
const gitState = 'git rev-parse HEAD; git branch --show-current; git ls-files -s; git status -s';

/** Today's main process on the released folders, with a window on the session of this title. */
async function upgraded(title: string) {
  // The release ran with this umask, which decides the modes of what git checks out.
  const umask = process.umask(0o022);
  onTestFinished(() => void process.umask(umask));
  const scratch = scratchForTest();
  const { sessions, folders } = placeV5(scratch);
  const main = new Main(scratch);
  const window = await main.window(null);
  const open = async (name: string) => {
    await window.stores.navigation.open({ sessionId: sessions[name] });
    await window.quiet();
  };
  await open(title);

  /** Checks every file of every folder against what the release had after the same step. */
  const expectFiles = (step = 'placed') => {
    const found = {};
    for (const [name, folder] of Object.entries(folders)) {
      if (!fs.existsSync(folder)) continue;
      for (const [path, content] of contentsOf(folder)) found[`${name}/${path}`] = content;
    }
    const files = Object.entries({ ...expected.files.placed, ...expected.files[step] });
    expect(found, step).toEqual(Object.fromEntries(files.filter(([, value]) => value !== null)));
  };
  const gitIn = (name: string) => sh(scratch, gitState, folders[name]).trimEnd().split('\n');
  return { main, window, sessions, open, expectFiles, gitIn, agent: scratch.agent };
}

/** The target that takes back the session's last revert or Apply. */
const takingBack = (window, kind: 'revert' | 'apply') => ({
  kind: `un${kind}`,
  ledgerId: window.items.findLast((item) => item.type === 'restored' && item.kind === kind)
    .ledgerId,
});

test('every session opens with its messages and cards, and no file changes', async () => {
  const { main, window, sessions, open, expectFiles, gitIn } = await upgraded('Turns');
  for (const title of Object.keys(sessions)) {
    await open(title);
    // The release showed a worktree's set-up as a message that starts with "!".
    const items = window.items.map((item) =>
      item.type === 'opening' ? { type: 'user', text: `!${item.text}` } : item,
    );
    const shown = {
      title: window.session.title,
      shelf: window.session.shelf,
      draft: window.text,
      types: items.map(({ type }) => type),
      messages: items.filter(({ type }) => type === 'user').map(({ text }) => text),
      cards: cardsIn(window),
    };
    expect(shown, title).toMatchObject(expected.sessions[title]);
  }
  expectFiles();
  for (const name of ['orchard', 'meadow', 'appliedWorktree']) {
    expect(gitIn(name), name).toEqual(expected.git[name]);
  }
  expect(main.logged).toEqual([]);
});

test('the changes of a turn can be reviewed, and the comments in its draft are sent', async () => {
  const { window, agent } = await upgraded('Comments');
  expect(await reviewer(window).changedLines('turn', 'commented')).toEqual(['-5 5', '+5 five']);
  const attachmentIds = window.editor.content.attachments.map(({ id }) => id);
  const { value } = await window.request('readAttachments', { attachmentIds });
  expect(value[0].content.comments).toMatchObject([
    { path: 'commented', line: 5, code: ['five'], text: 'Why a word?' },
    { path: 'commented', line: 6, code: ['6', '7'], text: 'Spell these out too' },
  ]);

  await window.turn();
  expect(JSON.stringify(agent.prompts[0].prompt)).toMatch(
    /See my comments.*Why a word\?.*Spell these out too/,
  );
});

test('two turns are undone, newest first, and redone', async () => {
  const { window, expectFiles } = await upgraded('Turns');
  await apply(window, turnAt(window, 'undo', 1));
  expectFiles('second turn undone');
  await apply(window, turnAt(window, 'undo', 0), { tick: ['.env'] });
  expectFiles('both turns undone');
  await apply(window, turnAt(window, 'redo', 0), { tick: ['.env'] });
  expectFiles('second turn undone');
  await apply(window, turnAt(window, 'redo', 1));
  expectFiles();
});

test('undoing the earlier turn keeps the later turn’s edit and an ignored file', async () => {
  const { window, expectFiles } = await upgraded('Turns');
  await apply(window, turnAt(window, 'undo', 0));
  expectFiles('first turn undone');
  await apply(window, turnAt(window, 'redo', 0));
  expectFiles();
});

test('Redo of an undone turn also brings back the conflict that the undo overwrote', async () => {
  const { window, expectFiles } = await upgraded('Undone');
  await apply(window, turnAt(window, 'redo'));
  expectFiles('undone turn redone');
});

test('the rest of a partly undone turn is undone, and then all of it is redone', async () => {
  const { window, expectFiles } = await upgraded('Partly undone');
  await apply(window, turnAt(window, 'undo'));
  expectFiles('rest of the partly undone turn undone');
  await apply(window, turnAt(window, 'redo'));
  expectFiles('partly undone turn redone');
});

test('a partly undone turn is redone', async () => {
  const { window, expectFiles } = await upgraded('Partly undone');
  await apply(window, turnAt(window, 'redo'));
  expectFiles('partly undone turn redone');
});

test('a revert is undone, and then its turn', async () => {
  const { window, expectFiles } = await upgraded('Reverted');
  await apply(window, takingBack(window, 'revert'));
  expectFiles('revert undone');
  await apply(window, turnAt(window, 'undo'));
  expectFiles('revert and its turn undone');
});

test('Undo rewind brings back the turns and their files', async () => {
  const { window, expectFiles } = await upgraded('Rewound');
  await undoRewind(window);
  expect([window.texts('user'), window.text]).toEqual([['First', 'Second', 'Third'], '']);
  expectFiles('rewind undone');
  await apply(window, turnAt(window, 'undo'));
  expectFiles('rewind and the third turn undone');
});

test.for([
  ['finish', 'interrupted undo finished', 'redo', 'interrupted undo taken back'],
  ['go-back', 'interrupted undo taken back', 'undo', 'interrupted undo finished'],
])('an undo that a crash cut short can %s', async ([choice, settled, opposite, reversed]) => {
  const { window, expectFiles } = await upgraded('Cut short');
  const unfinished = () => window.stores.undoing.state.getState().unfinished;
  expect(unfinished()).toMatchObject([{ sessionId: window.sessionId, kind: 'undo', files: 4 }]);
  const reply = await window.stores.undoing.resolveUnfinished({
    undoId: unfinished()[0].id,
    choice,
  });
  expect(reply).toMatchObject({ ok: true });
  await window.quiet();
  expect(unfinished()).toEqual([]);
  expectFiles(settled);
  await apply(window, turnAt(window, opposite));
  expectFiles(reversed);
});

test('no turn runs in the folder of an undo that a crash cut short', async () => {
  const { window, expectFiles } = await upgraded('Cut short');
  await window.turn('!touch blocked');
  expect(window.operations('failed')).toHaveLength(1);
  expectFiles();
});

test('Apply carries only the new work, and can be undone', async () => {
  const { window, expectFiles } = await upgraded('Applied');
  expect(await cautions(window, { kind: 'apply' })).toEqual({
    'work/later': null,
    'work/link': null,
    'work/list': null,
    'work/unapplied': null,
  });
  await apply(window, { kind: 'apply' });
  expectFiles('new work applied');
  expect(await cautions(window, { kind: 'apply' })).toEqual({});
  await apply(window, takingBack(window, 'apply'));
  expectFiles();
});

test('the release’s Apply is undone, and its work is offered again', async () => {
  const { window, expectFiles } = await upgraded('Applied');
  await apply(window, takingBack(window, 'apply'));
  expectFiles('first Apply undone');
  await apply(window, { kind: 'apply' });
  expectFiles('new work applied');
});

test('a turn in a worktree is undone there, and leaves nothing to apply', async () => {
  const { window, expectFiles } = await upgraded('Applied');
  await apply(window, turnAt(window, 'undo'));
  expectFiles('worktree turn undone');
  expect(await cautions(window, { kind: 'apply' })).toEqual({});
});

test('an archived worktree comes back with its staged and unstaged work, which can be applied', async () => {
  const { window, expectFiles, gitIn } = await upgraded('Archived');
  expect(await shelve(window, 'active')).toBeNull();
  expectFiles('unarchived');
  expect(gitIn('archivedWorktree')).toEqual(expected.git.archivedWorktree);
  await apply(window, { kind: 'apply' });
  expectFiles('unarchived and applied');
});
