// Reads pull requests through `gh`, stores them, and notifies their sessions of a failed check or a merge.
import { isOpenPullRequest, type PullRequest } from '#contract/landing';
import { isAncestor } from '../../git/history';
import type { HostFolder } from '../../hosts/host';
import type { BranchKey } from '../branch-records';
import { findGhRepository, repositoryIn } from './gh';
import { findPullRequests, readFailedChecks, readOpenThreads, readSummaries } from './queries';
import { ownerIn, remoteAddress } from './remote-address';
import type { WatcherParts } from './watcher-parts';

/** Reads a branch's pull request with its failed checks and its open comments. */
export async function readInDetail(
  parts: WatcherParts,
  project: HostFolder,
  key: BranchKey,
  remote: string,
): Promise<void> {
  const { pullRequest: known, start } = parts.branches.get(key);
  const repository = known ? repositoryIn(known.url) : await findGhRepository(project);
  const address = await remoteAddress(project, remote);
  const all = await findPullRequests(
    project,
    repository,
    key.branch,
    address ? ownerIn(address) : repository.owner,
  );
  const found = all.find(({ state }) => state === 'open' || state === 'draft') ?? all[0];
  if (!found) return parts.branches.change(key, { pullRequest: undefined });

  const isOpen = found.state === 'open' || found.state === 'draft';
  // A closed or merged pull request may belong to an earlier branch with the same name.
  const isOwn =
    isOpen ||
    found.number === known?.number ||
    ((await isAncestor(project, found.head, `refs/heads/${key.branch}`)) &&
      !(start && (await isAncestor(project, found.head, start.commit))));
  if (!isOwn) return;
  const failed =
    isOpen && found.checks === 'failed'
      ? await readFailedChecks(project, repository, found.head)
      : [];
  const threads = isOpen ? await readOpenThreads(project, repository, found.number) : [];
  store(parts, key, { ...found, failed, threads });
}

/** Reads the state of a project's known pull requests with one run of `gh`, and runs no git. */
export async function readInBatch(
  parts: WatcherParts,
  project: HostFolder,
  watched: readonly (BranchKey & { pullRequest: PullRequest })[],
): Promise<void> {
  for (const [, group] of Map.groupBy(watched, ({ pullRequest }) =>
    pullRequest.url.replace(/\/pull\/\d+$/, ''),
  )) {
    const known = new Map(group.map((one) => [one.pullRequest.number, one]));
    const repository = repositoryIn(group[0]?.pullRequest.url ?? '');
    for (const summary of await readSummaries(project, repository, [...known.keys()])) {
      const key = known.get(summary.number);
      // A detailed read may have stored newer threads and checks since `watched` was listed.
      const stored = key && parts.branches.get(key).pullRequest;
      if (!key || stored?.number !== summary.number) continue;
      const { head, failed, threads } = stored;
      store(parts, key, {
        ...summary,
        threads,
        failed: summary.checks === 'failed' && summary.head === head ? failed : [],
      });
    }
  }
}

function store(
  { branches, catalog, journal, publish }: WatcherParts,
  key: BranchKey,
  now: PullRequest,
): void {
  const before = branches.get(key).pullRequest;
  if (JSON.stringify(before) === JSON.stringify(now)) return;
  branches.change(key, { pullRequest: now, pullRequestText: undefined });
  publish({ type: 'standing', workspaceId: key.workspaceId });

  const hasFailed =
    now.checks === 'failed' &&
    isOpenPullRequest(now) &&
    (before?.checks !== 'failed' || before.head !== now.head);
  const wasMerged = now.state === 'merged' && isOpenPullRequest(before);
  for (const id of hasFailed || wasMerged ? branches.sessionsOn(key) : []) {
    const text = wasMerged
      ? `Pull request #${now.number} was merged.`
      : `A check of pull request #${now.number} failed, at commit ${now.head.slice(0, 8)}.`;
    journal.notice(id, wasMerged ? 'info' : 'warning', text);
    catalog.change(id, { isUnread: true });
  }
}
