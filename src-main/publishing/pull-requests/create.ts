import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload, Result } from '#contract/requests';
import { checkReadyOn, type Checkout } from '../../git/branch';
import { remoteIn } from '../../git/fetch';
import { listMessages } from '../../git/history';
import type { HostFolder } from '../../hosts/host';
import { getReviewContext } from '../../review/review-context';
import { lineOf } from '../../runtimes/shell/script';
import { runOnBranch, stepOf } from '../actions/run-action';
import type { PublishingParts } from '../publishing-parts';
import { remoteOf } from '../push';
import { copiesOf } from '../standing/standing';
import { comparePage, type Proposal } from './compare-page';
import { findGhRepository } from './gh';
import { ownerIn, remoteAddress, withRealHost } from './remote-address';

export async function preparePullRequest(
  parts: PublishingParts,
  { draftId, branch }: Payload<'preparePullRequest'>,
  openInBrowser: (address: string) => Promise<void>,
): Promise<Result<'preparePullRequest'>> {
  const { folder, workspaceId, sessionId, startBranch } = getReviewContext(parts, draftId);
  const checkout = await checkReadyOn(folder, branch, startBranch);
  const proposal = await proposalFor(folder, checkout, branch);
  const hasGh = await findGhRepository(folder).then(Boolean, () => false);
  if (!hasGh) {
    const [source, target] = await Promise.all([
      withRealHost(folder, proposal.source),
      withRealHost(folder, proposal.target),
    ]);
    await openInBrowser(comparePage({ ...proposal, source, target }));
    return null;
  }

  const { base } = proposal;
  const kept = parts.branches.get({ workspaceId, branch }).pullRequestText;
  if (kept) return { ...kept, base, isKept: true };
  const messages = await listMessages(
    folder,
    '--max-count=50',
    'HEAD',
    '--not',
    ...(checkout.base?.refs ?? []),
  );
  const [subject = branch, ...lines] = messages[0]?.split('\n') ?? [];
  if (messages.length <= 1) {
    return { title: subject.slice(0, 256), body: lines.join('\n').trim(), base, isKept: false };
  }
  const body = messages
    .reverse()
    .map((message) => `- ${message.split('\n', 1)[0]}`)
    .join('\n');
  return {
    title: sessionId ? parts.catalog.get(sessionId).title : branch,
    body,
    base,
    isKept: false,
  };
}

export function savePullRequestText(
  parts: PublishingParts,
  { draftId, branch, title, body }: Payload<'savePullRequestText'>,
): void {
  const { workspaceId } = parts.drafts.get(draftId);
  parts.branches.change({ workspaceId, branch }, { pullRequestText: { title, body } });
}

export function createPullRequest(
  parts: PublishingParts,
  request: Payload<'createPullRequest'>,
): Promise<Operation | null> {
  const { branch, title, body } = request;
  if (title.trim() === '' || `${title}${body}`.includes('\0')) {
    throw new Refused('invalid', 'Write a title, with no NUL character in it or in the text.');
  }
  return runOnBranch(parts, request, async (folder, checkout) => {
    const { source, base } = await proposalFor(folder, checkout, branch);
    const { host, owner, name } = await findGhRepository(folder);
    const head =
      ownerIn(source).toLowerCase() === owner.toLowerCase()
        ? branch
        : `${ownerIn(source)}:${branch}`;
    const args = [
      'pr',
      'create',
      `--repo=${host}/${owner}/${name}`,
      `--base=${base}`,
      `--head=${head}`,
      `--title=${title.trim()}`,
    ];
    return {
      line: lineOf(stepOf('gh', ...args, `--body=${body}`)),
      steps: [{ ...stepOf('gh', ...args, '--body-file=-'), input: body }],
      title: { doing: 'Creating a pull request', done: `Created a pull request into ${base}` },
      failure: 'No pull request was created. Your title and text are kept.',
      opensPullRequest: remoteOf(checkout),
    };
  });
}

async function proposalFor(
  folder: HostFolder,
  checkout: Checkout,
  branch: string,
): Promise<Proposal> {
  const { base, state } = checkout;
  const remote = remoteOf(checkout);
  if (!base || base.name === branch) {
    throw new Refused(
      'invalid',
      `${branch} is the base itself. A pull request needs another branch.`,
    );
  }
  if (!state.isPushed) throw new Refused('conflict', 'Push the branch first.');
  const { fetched } = copiesOf(base);
  const source = await remoteAddress(folder, remote);
  if (!source) throw new Refused('invalid', `${remote} is not on a host that has pull requests.`);
  const target = (fetched && (await remoteAddress(folder, remoteIn(fetched, base.name)))) || source;
  return { source, target, branch, base: base.name };
}
