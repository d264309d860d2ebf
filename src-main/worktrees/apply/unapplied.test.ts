import { expect, test } from 'vitest';
import { sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { reviewer } from '../../../testing/review';
import { apply, cautions } from '../../../testing/undo';
import { launchInWorktree, shelve } from '../../../testing/worktrees';

const target = { kind: 'apply' };
const project = 'seq 20 > list; echo old > other';
const teammate =
  'sed -i 2s/.*/main/ list; echo new > other; touch theirs; git add -A; git commit -qm Teammate';
const feature = '!sed -i 2s/.*/feature/ list; touch feature; git add -A; git commit -qm Feature';

test('work that was applied or taken along, and then discarded in the project, is offered again', async () => {
  const { scratch, window, read } = await launchInWorktree(project, {
    then: 'echo taken > other',
    plan: { takesUncommitted: true },
    first: '!sed -i 1s/.*/one/ list; touch made',
  });
  expect(await cautions(window, target)).toEqual({ list: null, made: null });
  await apply(window, target);
  sh(scratch, 'git checkout -q .; git clean -qf');
  await apply(window, target);
  expect([read('other'), sh(scratch, 'git status -s')]).toEqual([
    'taken\n',
    ' M list\n M other\n?? made\n',
  ]);
  expect(await cautions(window, target)).toEqual({});
});

test('work that was taken along is not taken out of the project when the agent stashes it', async () => {
  const { window } = await launchInWorktree(project, {
    then: 'echo taken > other',
    plan: { takesUncommitted: true },
    first: '!git stash -q',
  });
  expect(await cautions(window, target)).toEqual({
    other: expect.stringContaining('no longer has'),
  });
});

test('a switch to an older branch is no work, and what is done there is', async () => {
  const { scratch, window } = await launchInWorktree(project, {
    then: `git branch older; ${teammate}`,
    first: '!git switch -q older',
  });
  expect(await cautions(window, target)).toEqual({});
  await window.turn('!sed -i 20s/.*/agent/ list; git commit -qam Agent');
  await apply(window, target);
  expect(sh(scratch, 'git status -s; git diff -U0 | grep "^[+-][^+-]"')).toBe(
    ' M list\n-20\n+agent\n',
  );
});

test.for([
  ['rebase main', 'GIT_EDITOR=true git rebase --continue'],
  ['merge main', 'git commit -qm Merged'],
])(
  'after “git %s”, a resolved conflict is none, and the teammate’s files are not the session’s',
  async ([begin, end]) => {
    const { scratch, window, read } = await launchInWorktree(project, { first: feature });
    sh(scratch, teammate);
    await window.turn(`!git ${begin}`);
    await window.turn("!sed -i '2,6c both' list");
    await window.turn(`!git add list; ${end}`);
    const review = reviewer(window);
    expect(await review.summary('session')).toEqual(['feature +0 -0', 'list +1 -1']);
    expect(await review.changedLines('session', 'list')).toEqual(['-2 main', '+2 both']);
    await until(() => window.session.added === 1 && window.session.removed === 1);

    expect(await cautions(window, target)).toEqual({ feature: null, list: null });
    await apply(window, target);
    expect(read('list')).toMatch(/^1\nboth\n3\n/);
  },
);

test('a teammate’s branch that was merged in is not applied', async () => {
  const { window } = await launchInWorktree(project, {
    then: 'git switch -qc side; sed -i 9s/.*/side/ list; touch side; git add -A; git commit -qm Side; git switch -q main',
    first: `${feature}; git merge -q --no-edit side`,
  });
  await apply(window, target);
  expect(sh(window.main.scratch, 'ls; grep [a-z] list')).toBe('feature\nlist\nother\nfeature\n');
});

test('its own commits stay its work when other branches have them too, also after an archive', async () => {
  const { window } = await launchInWorktree(project, { first: `${feature}; git branch backup` });
  await shelve(window, 'archived');
  await shelve(window, 'active');
  expect(await cautions(window, target)).toEqual({ feature: null, list: null });
});

test.for([
  ['a rebase replays', 'git commit -qam Agent; git rebase -q main'],
  ['the agent amends', 'git commit -qa --amend --no-edit'],
])('the user’s commit that %s is not the session’s work', async ([, command]) => {
  const { window, read } = await launchInWorktree(project, {
    then: `git branch mine; ${teammate}; git switch -q mine; seq 5 > begun; git add -A; git commit -qm Begun`,
    first: `!echo 6 >> begun; ${command}`,
  });
  expect(await cautions(window, target)).toEqual({ begun: null });
  await apply(window, target);
  expect(read('begun')).toBe('1\n2\n3\n4\n5\n6\n');
});

test('what was pulled from an address is not applied, nor is anything while a merge is under way', async () => {
  const { window } = await launchInWorktree(project, {
    then: `git clone -q . ../theirs; cd ../theirs; ${teammate}`,
    first:
      '!touch own; git add own; git commit -qm Own; git pull -q --no-rebase --no-commit ~/../theirs main',
  });
  const reply = await window.stores.undoing.preview(window.sessionId, target);
  expect(reply.message).toContain('A merge is under way');
  await window.turn('!git commit -qm Merged');
  expect(await cautions(window, target)).toEqual({ own: null });
});
