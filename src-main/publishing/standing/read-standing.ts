// Handles `readStanding` for the branch that a window shows. Only a shown branch is fetched, or has
// its pull request read in detail.
import type { Standing } from '#contract/landing';
import type { Payload } from '#contract/requests';
import { projectSettings } from '#contract/settings';
import type { Checkout } from '../../git/branch';
import { fetchBranch, fetchBriefly, remoteIn } from '../../git/fetch';
import type { HostFolder } from '../../hosts/host';
import { findReviewContext } from '../../review/review-context';
import type { PublishingParts } from '../publishing-parts';
import { storeStages, withWorktreeLock } from './stages';
import { copiesOf, readBranch } from './standing';

const fetchEveryMs = 5 * 60_000;
const requestedFetchWaitMs = 10_000;

const lastFetches = new Map<string, number>();

export async function readStanding(
  parts: PublishingParts,
  { draftId, fetches }: Payload<'readStanding'>,
): Promise<Standing | null> {
  const { folders, hosts, pullRequests, folderLocks } = parts;
  const owner = parts.drafts.get(draftId);
  const read = async () => {
    const context = findReviewContext(parts, draftId);
    if (!context || !hosts.isReachable(context.folder.host)) return null;
    const reading = await readBranch(parts, context, context.folder);
    const isBusy = folderLocks.running(context.folder).length > 0;
    if (reading && !isBusy) storeStages(parts, context, reading);
    return reading;
  };

  let reading = await withWorktreeLock(parts, owner, read);
  // Network commands run in the project folder, so that they never keep a worktree from being removed.
  const project = folders.of({ workspaceId: owner.workspaceId, sessionId: null });
  if (!reading?.key || !project) return reading?.standing ?? null;
  const { key, checkout } = reading;
  if (fetches) {
    await fetchOnRequest(project, checkout, key.branch);
    reading = (await withWorktreeLock(parts, owner, read)) ?? reading;
  } else fetchIfDue(parts, key.workspaceId, project, checkout);

  const { standing } = reading;
  if (standing.remote?.hasPullRequests && standing.remote.commit && !standing.isDefault) {
    pullRequests.noteShown(key, standing.remote);
  }
  return {
    ...standing,
    pullRequestProblem: standing.pullRequest && pullRequests.problemIn(key.workspaceId),
  };
}

/** When the user asks, the branch's own remote branch is fetched as well. */
async function fetchOnRequest(
  project: HostFolder,
  { base, state }: Checkout,
  branch: string,
): Promise<void> {
  const fetched = base && copiesOf(base).fetched;
  await Promise.all([
    fetched && fetchBriefly(project, remoteIn(fetched, base.name), base.name, requestedFetchWaitMs),
    state.remote && fetchBriefly(project, state.remote, branch, requestedFetchWaitMs),
  ]);
}

function fetchIfDue(
  { settings, workspaces, publish }: PublishingParts,
  workspaceId: string,
  project: HostFolder,
  { base }: Checkout,
): void {
  const fetched = base && copiesOf(base).fetched;
  if (!fetched || !projectSettings(settings.current, workspaces.get(workspaceId).path).fetch) {
    return;
  }
  const key = `${workspaceId} ${fetched}`;
  if (Date.now() - (lastFetches.get(key) ?? 0) < fetchEveryMs) return;
  lastFetches.set(key, Date.now());
  void fetchBranch(project, remoteIn(fetched, base.name), base.name).then(
    (hasFetched) => hasFetched && publish({ type: 'standing', workspaceId }),
  );
}
