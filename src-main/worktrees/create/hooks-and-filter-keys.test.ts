import { expect, test } from 'vitest';
import { sh } from '../../../testing/folders';
import { reviewer } from '../../../testing/review';
import { launchInWorktree, shelve } from '../../../testing/worktrees';

test('a worktree of a git-crypt repository has plain text, and its diffs do too', async () => {
  const { window, inTree } = await launchInWorktree(
    `git init -q; git-crypt init 2>/dev/null; echo 'secret filter=git-crypt diff=git-crypt' > .gitattributes; echo plain > secret`,
    { first: '!echo more >> secret' },
  );
  expect(await reviewer(window).changedLines('uncommitted', 'secret')).toEqual(['+2 more']);
  expect(await shelve(window, 'archived')).toBeNull();
  await shelve(window, 'active');
  expect(inTree('cat secret; git status -s')).toBe('plain\nmore\n M secret\n');
});

test.for([
  ['that ignores itself, as husky’s does', 'echo "*" > hooks/_/.gitignore'],
  ['that the project ignores', 'echo hooks > .gitignore'],
])('a commit in a worktree runs the hooks of a folder %s', async ([, ignoring]) => {
  const { scratch, window } = await launchInWorktree(
    `touch a; mkdir -p hooks/_; ${ignoring}; printf '#!/bin/sh\\necho refused; exit 1' > hooks/_/pre-commit; chmod +x hooks/_/pre-commit`,
    { then: 'git config core.hooksPath hooks/_', first: '!echo work > a' },
  );
  const { branch } = window.session.worktree;
  await reviewer(window).commit(['a'], 'Work', { branch });
  expect(window.items.findLast(({ type }) => type === 'shell').output).toContain('refused');
  expect(sh(scratch, `git log --format=%s ${branch}; git config --get-regexp ^branch || :`)).toBe(
    'Start\n',
  );
});
