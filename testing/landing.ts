// A session in a worktree of a project that has a remote and a colleague, in Vitest.
import { until } from './in-process';
import { sh } from './folders';
import { reviewer } from './review';
import { launchInWorktree } from './worktrees';

const withRemote = `git init -q --bare ../origin; git remote add origin "$PWD/../origin"; git push -qu origin main
  git clone -q ../origin ../colleague`;

export async function launchLanding({ then = '', ...options } = {}) {
  const launched = await launchInWorktree('seq 30 > a; echo b > b; echo "*.local" > .gitignore', {
    then: `${withRemote}\n${then}`,
    ...options,
  });
  const { scratch, window } = launched;
  return {
    ...launched,
    ...lander(window),
    git: (args) => sh(scratch, `git ${args}`).trimEnd(),
    /** The colleague makes a commit, and pushes it. */
    colleague: (script, branch = 'main') =>
      sh(
        scratch,
        `git fetch -q; git checkout -q -B ${branch} origin/${branch} 2>/dev/null || git checkout -q -b ${branch}\n${script}\ngit add -Af; GIT_AUTHOR_NAME=Colleague git commit -qm 'From a colleague'; git push -q origin ${branch}`,
        `${scratch.root}/colleague`,
      ),
  };
}

export function lander(window) {
  const review = reviewer(window);
  const standing = (fetches = false) => review.ask('readStanding', { fetches });
  const onShown = async (name, more, fetches = false) => {
    const shown = await standing(fetches);
    return review.run(name, { branch: shown.branch, head: shown.head, ...more(shown) });
  };
  return {
    review,
    standing,
    work: (script, message = 'Work') =>
      window.turn(`!${script}; git add -A; git commit -qm '${message}'`),
    update: (overwritten = []) =>
      onShown('updateBranch', ({ incoming }) => ({ commit: incoming.commit, overwritten }), true),
    merge: (message = null) =>
      onShown('mergeBranch', ({ base }) => ({ base: base.localCommit, message })),
    push: (more = {}) => onShown('push', () => more),
    finish: (way) =>
      onShown('finishLanding', ({ unfinished }) => ({ token: unfinished.token, way })),
    stage: (wanted) => until(() => window.session.stage === wanted),
    lastAction: () => window.items.findLast(({ type }) => type === 'shell'),
  };
}
