// Decides how the Changes panel's footer describes a branch, and which step it offers next.
import { isOpenPullRequest, type Standing } from '#contract/landing';
import { counted } from '#contract/amounts';

export const stepLabels = {
  commit: 'Commit',
  'commit-and-push': 'Commit and push',
  update: 'Update branch',
  push: 'Push',
  'pull-request': 'Create pull request',
  merge: 'Merge',
  apply: 'Apply to project',
  'apply-and-commit': 'Apply and commit',
} as const;
export type LandingStep = keyof typeof stepLabels;

export const landingSteps = Object.keys(stepLabels) as LandingStep[];

/** Says why a step cannot be taken now. Null if it can. */
export function obstacleTo(
  step: LandingStep,
  standing: Standing,
  isWorktree: boolean,
): string | null {
  const {
    obstacle,
    unfinished,
    uncommitted,
    remote,
    base,
    head,
    isDefault,
    isMerged,
    pullRequest,
  } = standing;
  const unless = (isFine: unknown, reason: string): string | null => (isFine ? null : reason);
  const noRemote = unless(remote, 'This branch has no remote.');
  const nothingUncommitted = unless(uncommitted > 0, 'Everything is committed.');
  const noWork = unless(
    base?.ahead && !isMerged,
    `${base?.name ?? 'The base'} has all of this branch’s commits.`,
  );
  const reasons: Record<LandingStep, string | null> = {
    commit: nothingUncommitted,
    'commit-and-push': noRemote ?? nothingUncommitted,
    update: unless(head && (base ?? remote), 'This branch has no base and no remote.'),
    push: noRemote ?? unless(remote?.unpushed, 'There is nothing to push.'),
    'pull-request':
      unless(remote?.hasPullRequests, 'This branch has no remote on a host with pull requests.') ??
      unless(!isDefault, 'A pull request needs another branch than the base.') ??
      unless(!isOpenPullRequest(pullRequest), 'This branch has a pull request already.') ??
      noWork ??
      unless(remote?.commit && remote.unpushed === 0, 'Push the branch first.'),
    merge: unless(base?.localCommit, 'This branch has no local base to be merged into.') ?? noWork,
    apply: unless(isWorktree, 'This session does not work in a worktree.'),
    'apply-and-commit': unless(isWorktree, 'This session does not work in a worktree.'),
  };
  return (
    (unfinished && `The ${unfinished.kind} is unfinished. Continue it or abort it first.`) ??
    obstacle ??
    reasons[step]
  );
}

/** Null if there is nothing to do, or if the work now only waits on its pull request. */
export function nextStep(standing: Standing, isWorktree: boolean): LandingStep | null {
  const { incoming, pullRequest, isMerged, base, branch } = standing;
  if (isMerged) return null;
  // A branch whose open pull request has no conflicts does not need every new commit of its base.
  const isBase = incoming && incoming.name !== `${standing.remote?.name}/${branch}`;
  const isBehind =
    incoming && !(isBase && isOpenPullRequest(pullRequest) && incoming.conflicts.length === 0);
  const wanted: (LandingStep | false | null)[] = [
    'commit',
    isBehind && 'update',
    (base?.ahead !== 0 || !!standing.remote?.commit) && 'push',
    'pull-request',
    !isOpenPullRequest(pullRequest) && 'merge',
  ];
  return (
    wanted.find((step): step is LandingStep => !!step && !obstacleTo(step, standing, isWorktree)) ??
    null
  );
}

/** Such as “2 commits · 3 behind main · conflicts in 1 file”. */
export function describeStanding({
  base,
  incoming,
  remote,
  isMerged,
  isDefault,
  uncommitted,
}: Standing): string {
  if (isMerged) return `Merged into ${base?.name ?? 'its base'}`;
  // After an update, the unpushed commits include the base's, which are not this branch's work.
  const own = isDefault ? Infinity : (base?.ahead ?? Infinity);
  const unpushed = remote?.commit ? Math.min(remote.unpushed, own) : 0;
  const parts = [
    !isDefault && !!base?.ahead && counted(base.ahead, 'commit'),
    unpushed > 0 && `${isDefault ? counted(unpushed, 'commit') : unpushed} to push`,
    incoming && `${incoming.count} behind ${incoming.name}`,
    !!incoming?.conflicts.length && `conflicts in ${counted(incoming.conflicts.length, 'file')}`,
    uncommitted > 0 && `${counted(uncommitted, 'file')} uncommitted`,
  ];
  return parts.filter(Boolean).join(' · ') || ((base ?? remote) ? 'Up to date' : '');
}
