import { expect } from 'vitest';
import { commitAll, sh } from '../../testing/folders';
import { lander } from '../../testing/landing';
import { identity } from '../../testing/review';
import { chooseWorktree } from '../../testing/worktrees';

/** A worktree and its base each get a commit, and each checkout has uncommitted work. */
async function diverge({ window, scratch }, theirs: string) {
  sh(scratch, `${identity}; seq 9 > shared; echo notes > notes; ${commitAll}`);
  chooseWorktree(window);
  await window.turn('FIRST');
  const tree = window.session.worktree.path;
  const commit = 'git add -A; git commit -qm Work; echo unfinished >> notes';
  sh(scratch, `sed -i 1s/.*/ours/ shared; touch ours; ${commit}`, tree);
  sh(scratch, `${theirs}; touch theirs; ${commit}`);
  return tree;
}

const stateOf = (scratch, checkout) =>
  sh(scratch, 'git status --short; git log --format=%s; ls; cat shared notes', checkout);

/**
 * After a cut, the checkout is as it was `before`, or is `whole`, or the user is offered a way to get there.
 * `land` runs the Update or the Merge, and `choose` picks the way by the checkout's state.
 */
function landing({ theirs, isInProject, land, choose }) {
  return async (scene) => {
    const { window, scratch, begin } = scene;
    const tree = await diverge(scene, theirs);
    const state = () => stateOf(scratch, isInProject ? scratch.project : tree);
    const before = state();
    begin();
    await land(lander(window));
    const whole = state();
    expect(whole).toMatch(/^ M notes\n[^]*\nours\nshared\ntheirs\n[^]*unfinished\n$/);

    return async (main) => {
      const user = lander(await main.window(null));
      let expected = [before, whole];
      if ((await user.standing()).unfinished) {
        const way = choose(state());
        await user.finish(way);
        expected = [way === 'abort' ? before : whole];
      }
      expect(expected, 'Back: a landing is whole or absent, and keeps uncommitted work').toContain(
        state(),
      );
    };
  };
}

export const landingScenarios = {
  'an Update with a conflict': landing({
    theirs: 'sed -i 1s/.*/theirs/ shared',
    isInProject: false,
    async land({ update, review, finish }) {
      await update();
      const [{ key }] = await review.ask('readUpdateConflicts');
      await review.ask('resolveUpdateConflicts', { resolutions: { [key]: 'both' } });
      await finish('continue');
    },
    choose: (state) => (state.includes('\nours\ntheirs\n2\n') ? 'continue' : 'abort'),
  }),

  'a squashing Merge': landing({
    theirs: 'sed -i 9s/.*/theirs/ shared',
    isInProject: true,
    land: ({ merge }) => merge('Squashed'),
    choose: () => 'continue',
  }),
};
