import type { Lease } from '#contract/landing';
import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Checkout } from '../git/branch';
import { fetchBriefly } from '../git/fetch';
import { listCommits } from '../git/history';
import { getReviewContext, type ReviewContext } from '../review/review-context';
import { lineOf, type Step } from '../runtimes/shell/script';
import { runOnBranch, stepOf } from './actions/run-action';
import type { PublishingParts } from './publishing-parts';
import { readBranch } from './standing/standing';

export function push(parts: PublishingParts, request: Payload<'push'>): Promise<Operation | null> {
  const { branch, lease } = request;
  return runOnBranch(parts, request, async (_, checkout, context) => {
    if (!checkout.state.hasCommits) {
      throw new Refused('invalid', 'This repository has no commit yet.');
    }
    if (lease && lease !== (await leasedCommit(parts, context, branch))) {
      throw new Refused(
        'conflict',
        'The remote branch has moved since it was shown. Look at it again.',
      );
    }
    const step = pushing(checkout, branch, lease);
    const target = `${remoteOf(checkout)}/${branch}`;
    return {
      line: lineOf(step),
      steps: [step],
      title: {
        doing: `Pushing to ${target}`,
        done: `${lease ? 'Replaced' : 'Pushed to'} ${target}`,
      },
      failure: 'The push failed. Your commits are kept.',
    };
  });
}

/** Explicit flags and a full refspec keep the user's config from pushing other branches or tags, or forcing. */
export function pushing(checkout: Checkout, branch: string, lease?: string): Step {
  const ref = `refs/heads/${branch}`;
  const flags = [
    ...(checkout.hasUpstream ? [] : ['--set-upstream']),
    ...(lease ? [`--force-with-lease=${ref}:${lease}`] : []),
    ...['--no-follow-tags', '--recurse-submodules=check'],
  ];
  return stepOf('git', 'push', ...flags, '--', remoteOf(checkout), `${ref}:${ref}`);
}

/** Fetches the remote branch, and lists the commits that `--force-with-lease` would drop from it. */
export async function prepareLease(
  parts: PublishingParts,
  { draftId, branch }: Payload<'prepareLease'>,
): Promise<Lease> {
  const context = getReviewContext(parts, draftId);
  const remote = (await readBranch(parts, context, context.folder))?.standing.remote;
  if (remote) await fetchBriefly(context.folder, remote.name, branch);
  const commit = await leasedCommit(parts, context, branch);
  return {
    commit,
    dropped: await listCommits(context.folder, `refs/heads/${branch}..${commit}`, '--'),
  };
}

async function leasedCommit(
  parts: PublishingParts,
  context: ReviewContext,
  branch: string,
): Promise<string> {
  const standing = (await readBranch(parts, context, context.folder))?.standing;
  if (standing?.branch !== branch) {
    throw new Refused('conflict', `The folder is no longer on ${branch}.`);
  }
  if (standing.isDefault) {
    throw new Refused(
      'invalid',
      `${branch} is a default branch, which Holdfast never pushes by force.`,
    );
  }
  if (standing.remote?.isRewritten && standing.remote.commit) return standing.remote.commit;
  throw new Refused(
    'conflict',
    'The remote has a commit that was never on this branch. Choose Update branch to bring it in.',
  );
}

export function remoteOf({ state }: Checkout): string {
  if (state.remote) return state.remote;
  throw new Refused(
    'invalid',
    'This branch has no remote to push to. Add one with git remote add.',
  );
}
