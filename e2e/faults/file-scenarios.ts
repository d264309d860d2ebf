import fs from 'node:fs';
import { expect } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { apply, messageAt, turnAt } from '../../testing/undo';
import { branchesOf, chooseWorktree, shelve, worktreesOf } from '../../testing/worktrees';

const project = `seq 30 > merged; echo pear > edited; echo plum > deleted; ${commitAll}`;
const work = `sed -i '1s/.*/theirs/' merged edited; rm deleted; mkdir made; touch made/file`;

/** A turn, an edit of the user's own, and then the turn's undo by way of `target`. */
function undoing(target) {
  return async ({ window, scratch, agent, begin }) => {
    sh(scratch, project);
    agent.on('FIRST', { work });
    await window.turn('FIRST');
    sh(scratch, `sed -i '30s/.*/mine/' merged`);
    const done = contentsOf(scratch.project);
    begin();
    await apply(window, target(window));
    const undone = contentsOf(scratch.project);
    expect([...undone.keys()]).toEqual(['deleted', 'edited', 'merged']);

    let choices = 0;
    return async (main) => {
      const other = await main.window(null);
      for (const { id } of main.parts.unfinishedUndos.list()) {
        const choice = choices++ % 2 ? 'go-back' : 'finish';
        expect(await other.request('resolveUnfinishedUndo', { undoId: id, choice })).toMatchObject({
          ok: true,
        });
      }
      const told = main.rows(`SELECT 1 FROM journal WHERE type IN ('restored', 'rewind')`);
      expect(contentsOf(scratch.project), 'Undoable: the files are as the transcript says').toEqual(
        told.length > 0 ? undone : done,
      );
    };
  };
}

function expectOneWorktree(scratch, contents) {
  const [tree, ...more] = worktreesOf(scratch);
  expect([more, branchesOf(scratch).length], 'Back: one worktree, one branch').toEqual([[], 2]);
  expect(fs.readdirSync(`${scratch.home}/.holdfast/worktrees`)).toHaveLength(1);
  expect([contentsOf(tree), sh(scratch, 'git status --short', tree)]).toEqual(contents);
  expect(sh(scratch, 'git status --short; git fsck --no-dangling')).toBe('');
}

const contentsOfTree = ({ session }, scratch) => [
  contentsOf(session.worktree.path),
  sh(scratch, 'git status --short', session.worktree.path),
];

/** These also write to the user's folders. Each returns what has to hold of those after a cut. */
export const fileScenarios = {
  undo: undoing((window) => turnAt(window, 'undo')),

  rewind: undoing((window) => messageAt(window, 'FIRST')),

  async 'making a worktree'({ window, scratch, begin }) {
    sh(scratch, project);
    chooseWorktree(window);
    window.type('FIRST');
    await window.editor.flush();
    begin();
    await window.turn();
    const contents = contentsOfTree(window, scratch);

    return async (main) => {
      const other = await main.window(null);
      await other.turn('onward');
      expectOneWorktree(scratch, contents);
    };
  },

  async 'removing a worktree'({ window, scratch, agent, begin }) {
    sh(scratch, project);
    chooseWorktree(window);
    agent.on('FIRST', { work: `${work}; git add edited` });
    await window.turn('FIRST');
    const { sessionId } = window;
    const contents = contentsOfTree(window, scratch);
    begin();
    expect(await shelve(window, 'archived')).toBeNull();
    expect(worktreesOf(scratch)).toEqual([]);

    return async (main) => {
      await shelve(await main.window(null), 'active', { sessionId });
      expectOneWorktree(scratch, contents);
    };
  },
};
