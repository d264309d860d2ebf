import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Checkout } from '../git/branch';
import { firstLineOf, git } from '../git/git';
import { quoted } from '../hosts/shell-quote';
import { comparePage, isForGh } from './compare-page';
import { runOnBranch, type PublishingParts } from './run-on-branch';

/** Nobody could answer a terminal prompt, so these variables make git and `gh` fail at once instead. */
const env = { GIT_TERMINAL_PROMPT: '0', GH_PROMPT_DISABLED: '1' };

export function push(parts: PublishingParts, request: Payload<'push'>): Promise<Operation> {
  const { branch } = request;
  return runOnBranch(parts, request, (_, checkout) => {
    const remote = remoteOf(checkout);
    const upstream = checkout.hasUpstream ? [] : ['--set-upstream'];
    // Explicit flags and a full refspec keep the user's config from pushing other branches or tags, or
    // forcing.
    const alone = ['--no-follow-tags', '--recurse-submodules=check'];
    const refs = `refs/heads/${branch}:refs/heads/${branch}`;
    const args = ['push', ...upstream, ...alone, '--', remote, refs];
    return {
      line: `git ${args.map(quoted).join(' ')}`,
      steps: [{ command: 'git', args, env }],
      failure: 'The push failed. Your commits are kept.',
    };
  });
}

/** Runs `gh pr create`. Without `gh`, opens the pull request page in the browser and returns null. */
export function createPullRequest(
  parts: PublishingParts,
  request: Payload<'createPullRequest'>,
  openInBrowser: (address: string) => Promise<void>,
): Promise<Operation | null> {
  return runOnBranch(parts, request, async (folder, checkout) => {
    const remote = remoteOf(checkout);
    if (!checkout.state.isPushed) throw new Refused('conflict', 'Push the branch first.');
    const location = firstLineOf(await git(folder, ['remote', 'get-url', '--', remote]));
    if (isForGh(location) && (await folder.host.isInstalled('gh'))) {
      const { base } = checkout;
      const args = ['pr', 'create', '--fill', ...(base ? ['--base', base.name] : [])];
      const failure = 'No pull request was created.';
      return {
        line: `gh ${args.map(quoted).join(' ')}`,
        steps: [{ command: 'gh', args, env }],
        failure,
      };
    }
    const page = comparePage(location, request.branch);
    if (!page) throw new Refused('invalid', `${remote} is not on a host that has pull requests.`);
    await openInBrowser(page);
    return null;
  });
}

function remoteOf({ state }: Checkout): string {
  if (!state.hasCommits) throw new Refused('invalid', 'This repository has no commit yet.');
  if (state.remote) return state.remote;
  throw new Refused(
    'invalid',
    'This branch has no remote to push to. Add one with git remote add.',
  );
}
