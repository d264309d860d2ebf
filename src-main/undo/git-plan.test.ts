import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { identity } from '../../testing/review';
import {
  apply,
  cautions,
  launchIn,
  limited,
  messageAt,
  preview,
  tryApply,
  turnAt,
  turnWithPause,
} from '../../testing/undo';

/** The branch `side` adds a file and changes a line that this branch changed too. */
const diverged = `
  seq 20 > list; echo notes > notes; ${commitAll}; git checkout -qb side
  sed -i 's/^2$/side/' list; echo side > added; git add -A; git commit -qm Side; git checkout -q -
  sed -i 's/^2$/main/' list; git commit -qam Main`;

const stateOf = (scratch, cwd?) =>
  sh(scratch, 'git rev-parse HEAD; git ls-files --stage; git stash list; git status', cwd);

const launch = (script, options?) => launchIn(`${identity}\n${script}`, options);

describe.each(['local', 'ssh'])('%s', (where) => {
  test('Undo aborts a merge that the turn left conflicted, and keeps the user’s edits', async () => {
    const { scratch, window, read } = await launch(`${diverged}; echo before >> notes`, { where });
    const [state, files] = [stateOf(scratch), contentsOf(scratch.project)];
    await window.turn('!git merge side');
    sh(scratch, "sed -i 's/^20$/after/' list");
    expect(await preview(window, turnAt(window, 'undo'))).toMatchObject({ operation: 'merge' });

    await apply(window, turnAt(window, 'undo'));
    expect(window.items.at(-1)).toMatchObject({ aborted: 'merge', leftAlone: [] });
    expect(read('list')).toContain('after');
    sh(scratch, "sed -i 's/^after$/20/' list");
    expect([stateOf(scratch), contentsOf(scratch.project)]).toEqual([state, files]);
    expect(
      sh(scratch, 'git commit -qam Next; git log -1 --format=%P').trim().split(' '),
    ).toHaveLength(1);
  });
});

test.for([
  ['git rebase side', 'rebase'],
  ['git rebase --apply side', 'rebase'],
  ['git cherry-pick side', 'cherry-pick'],
  ['git revert --no-edit side', 'revert'],
  ['git merge --no-commit -X ours side', 'merge'],
])('Undo of “%s” aborts it, however long it ran', async ([command, operation]) => {
  const { scratch, window } = await launch(diverged, limited({ shortCommandMs: 0 }));
  const before = [stateOf(scratch), contentsOf(scratch.project)];
  await window.turn(`!${command}`);
  expect(await preview(window, turnAt(window, 'undo'))).toMatchObject({ operation });
  await apply(window, turnAt(window, 'undo'));
  expect([stateOf(scratch), contentsOf(scratch.project)]).toEqual(before);
});

test('a merge whose files the turn left as they were can still be aborted', async () => {
  const { scratch, window } = await launch(diverged);
  const before = stateOf(scratch);
  await window.turn('!git merge --no-commit -s ours side');
  await apply(window, turnAt(window, 'undo'));
  expect(stateOf(scratch)).toBe(before);
});

test('if the merge is kept, its files are not undone and the turn’s others are', async () => {
  const { scratch, window, read } = await launch(diverged);
  await window.turn('!git merge side; touch other');
  const merging = read('list');
  await apply(window, turnAt(window, 'undo'), { keepsOperation: true, tick: 'all' });
  expect([read('list'), read('added')]).toEqual([merging, 'side\n']);
  expect(fs.existsSync(`${scratch.project}/other`)).toBe(false);
  expect(stateOf(scratch)).toContain('You have unmerged paths');
});

test('a merge that the user began during the turn, or has since finished, is not aborted', async () => {
  const launched = await launch(diverged);
  const { scratch, window } = launched;
  await turnWithPause(launched, [{ command: 'touch made' }], () =>
    sh(scratch, 'git merge side || :'),
  );
  await apply(window, turnAt(window, 'undo'));
  expect(stateOf(scratch)).toContain('You have unmerged paths');

  sh(scratch, 'git merge --abort');
  await window.turn('!git merge side');
  sh(scratch, 'git commit -qam Merged');
  const merged = stateOf(scratch);
  expect(await tryApply(window, turnAt(window, 'undo'))).toMatchObject({ ok: false });
  expect(stateOf(scratch)).toBe(merged);
});

test('reverting what others edited during the turn leaves the turn’s merge under way', async () => {
  const launched = await launch(diverged);
  const { scratch, window, read } = launched;
  await turnWithPause(launched, [{ command: 'git merge side' }], () =>
    sh(scratch, 'echo mine > notes'),
  );
  await apply(window, { ...turnAt(window, 'undo'), ofOthers: true }, { tick: 'all' });
  expect(read('notes')).toBe('notes\n');
  expect(stateOf(scratch)).toContain('You have unmerged paths');
});

test('a merge is aborted also if a crash cut its turn off', async () => {
  const { scratch, main, window, agent } = await launch(diverged);
  const before = [stateOf(scratch), contentsOf(scratch.project)];
  agent.on('go', { command: 'git merge side', asks: true }, { untilCancelled: true });
  await window.permit('allow');
  await window.send('go');
  await until(() => window.items.some(({ status }) => status === 'failed'));
  await main.parts.checkpointer.scanNow({ host: main.parts.hosts.local, cwd: scratch.project });

  const back = await (await main.crash()).window(null);
  await back.turn('hello');
  await apply(back, turnAt(back, 'undo'));
  expect([stateOf(scratch), contentsOf(scratch.project)]).toEqual(before);
});

test('an abort keeps what the user resolved during a later command, and what they staged', async () => {
  const { scratch, window, agent, read } = await launch(diverged, limited({ shortCommandMs: 0 }));
  agent.on(
    'go',
    { command: 'git rebase side', asks: true },
    { command: 'git status', asks: true, until: 'resolved' },
  );
  await window.permit('allow');
  await window.send('go');
  await until(() =>
    window.items.some(({ input, status }) => input === 'git status' && status === 'in_progress'),
  );
  sh(scratch, 'echo resolved > list');
  agent.open('resolved');
  await window.quiet();
  sh(scratch, 'echo staged > notes; git add notes; echo notes > notes');

  await apply(window, turnAt(window, 'undo'));
  expect(window.items.at(-1)).toMatchObject({ aborted: 'rebase' });
  expect([read('list'), sh(scratch, 'git show :notes')]).toEqual(['resolved\n', 'staged\n']);
});

test.for(['rebase', 'merge'])('an aborted %s gives back what its autostash took', async (name) => {
  const { scratch, window } = await launch(
    `${diverged}; echo mine >> notes; git add notes`,
    limited({ shortCommandMs: 0 }),
  );
  const state = () => [sh(scratch, 'git status'), contentsOf(scratch.project)];
  const before = state();
  await window.turn(`!git ${name} --autostash side`);
  await apply(window, turnAt(window, 'undo'));
  expect(state()).toEqual(before);
});

test('a merge that reaches above the project’s folder is left to git, and that is said', async () => {
  const { scratch, window } = await launch(
    `cd ..; printf '/*\\n!/orchard\\n!/outer\\n' > .gitignore; echo a | tee outer > orchard/inner; ${commitAll}
    git checkout -qb side; echo b | tee outer > orchard/inner; git commit -qam Side; git checkout -q -
    echo c | tee outer > orchard/inner; git commit -qam Main`,
  );
  await window.turn('!git merge side');
  expect(await preview(window, turnAt(window, 'undo'))).toMatchObject({
    operation: null,
    files: [{ path: 'inner', caution: expect.stringContaining('outside this folder') }],
    notes: [expect.stringContaining('git merge --abort')],
  });
  expect(stateOf(scratch)).toContain('You have unmerged paths');
});

test('files from a switch of branch are no part of the merge that followed it', async () => {
  const { window } = await launch(
    `${diverged}; git checkout -qb feature; touch feature; git add -A; git commit -qm Feature`,
  );
  await window.turn('!git checkout -q - && git merge side');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    feature: expect.stringContaining('followed HEAD'),
    added: null,
    list: null,
  });
});

test('what a later turn staged is named by Undo, and unstaged by Rewind', async () => {
  const { scratch, window } = await launch(`echo a > a; ${commitAll}`);
  await window.turn('!echo b > a');
  await window.turn('!git add a');
  expect((await preview(window, turnAt(window, 'undo'))).notes).toEqual([
    'Git’s index keeps its staged version of a.',
  ]);
  await apply(window, messageAt(window, '!echo b > a'));
  expect(sh(scratch, 'git status --porcelain')).toBe('');
});

test('the files from an applied stash are ticked only while that stash exists', async () => {
  const { scratch, window } = await launch(`echo a > a; ${commitAll}; echo work > a; git stash -q`);
  await window.turn('!git stash apply');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({ a: null });
  sh(scratch, 'git stash drop');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    a: expect.stringContaining('stash'),
  });
});

test('what the turn staged is put back in the index, and Redo stages it again', async () => {
  const { scratch, window } = await launch(
    `for name in a b c d; do echo $name > $name; done; ${commitAll}; echo mine > b; git add b`,
  );
  const before = stateOf(scratch);
  await window.turn('!echo 1 > a; echo 2 > b; echo 3 > new; git add -A; git rm -q c; git mv d e');
  const after = stateOf(scratch);
  await apply(window, turnAt(window, 'undo'));
  expect(stateOf(scratch)).toBe(before);
  await apply(window, turnAt(window, 'redo'));
  expect(stateOf(scratch)).toBe(after);
});

test('an index entry that the user has changed since stays, and is named', async () => {
  const { scratch, window } = await launch(`seq 20 > list; ${commitAll}`);
  await window.turn("!sed -i 's/^2$/agent/' list; git add list");
  const staged = sh(scratch, "sed -i 's/^19$/user/' list; git add list; git show :list");
  await apply(window, turnAt(window, 'undo'));
  expect(sh(scratch, 'git show :list')).toBe(staged);
  expect(window.items.at(-1).leftAlone).toEqual([
    { path: 'list', reason: expect.stringContaining('stays staged') },
  ]);
});

test.for(['git stash pop', 'git stash apply; git stash drop'])(
  'after “%s”, the files from the stash are not ticked',
  async (command) => {
    const { window, read } = await launch(
      `echo a > a; ${commitAll}; echo work > a; echo work > untracked; git stash -qu`,
    );
    await window.turn(`!${command}; touch made`);
    const fromStash = expect.stringContaining('stash');
    expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
      a: fromStash,
      untracked: fromStash,
      made: null,
    });
    await apply(window, turnAt(window, 'undo'));
    expect(['a', 'untracked'].map(read)).toEqual(['work\n', 'work\n']);
  },
);

test('files that only followed HEAD are not ticked, the turn’s own edits are, and commits stay', async () => {
  const { scratch, window } = await launch(`${diverged}; git reset -q --hard HEAD^`);
  await window.turn('!git merge -q side; echo agent >> notes; git commit -qam Agent');
  const followed = expect.stringContaining('followed HEAD');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    list: followed,
    added: followed,
    notes: null,
  });
  const { notes } = await preview(window, turnAt(window, 'undo'));
  expect(notes).toEqual([expect.stringContaining('Commits are not undone')]);

  await apply(window, turnAt(window, 'undo'));
  expect(sh(scratch, 'git log -1 --format=%s; git status --porcelain')).toBe('Agent\n M notes\n');
});

test('each repository inside the folder is covered', async () => {
  const { scratch, window } = await launch(
    `mkdir one two; (cd one; ${diverged}); (cd two; echo a > a; ${commitAll})`,
  );
  const states = () => ['one', 'two'].map((name) => stateOf(scratch, `${scratch.project}/${name}`));
  const before = states();
  await window.turn('!git -C one merge side; cd two; echo b > a; git add a');
  await apply(window, turnAt(window, 'undo'));
  expect(states()).toEqual(before);
});
