/** Where a session's work stands, as its row in the sidebar says. */
export const stageLabels = {
  uncommitted: 'Uncommitted',
  committed: 'Committed',
  pushed: 'Pushed',
  open: 'Pull request open',
  failing: 'Pull request failing',
  conflicts: 'Conflicts',
  unfinished: 'Unfinished',
  merged: 'Merged',
} as const;
export type Stage = keyof typeof stageLabels;

export interface CommitSummary {
  readonly id: string;
  readonly author: string;
  readonly subject: string;
}

/** A branch's base, and how the two have moved apart. */
export interface BaseStanding {
  /** The name without a remote's prefix, such as `main`. */
  readonly name: string;
  /** The number of the branch's commits that neither the local base nor its remote-tracking branch has. */
  readonly ahead: number;
  /**
   * The commit of the local base branch, which Merge moves. Null if there is no local base, or if
   * the base is the branch itself.
   */
  readonly localCommit: string | null;
}

/** The commits that Update branch would bring in. */
export interface Incoming {
  /** Such as `main`, or `origin/my-feature` for the branch's own remote branch. */
  readonly name: string;
  readonly ref: string;
  readonly commit: string;
  readonly count: number;
  readonly conflicts: readonly string[];
}

export interface RemoteStanding {
  readonly name: string;
  /** The remote branch's commit. Null if the branch has not been pushed. */
  readonly commit: string | null;
  readonly unpushed: number;
  /** The branch once contained the remote's commits and has rewritten them, as a rebase does. */
  readonly isRewritten: boolean;
  readonly hasPullRequests: boolean;
}

/** An Update or a Merge that needs Continue or Abort. */
export interface UnfinishedLanding {
  readonly kind: 'update' | 'merge';
  /** A Stop or a crash ended git before it had finished. */
  readonly isCutShort: boolean;
  /** Continue has to abort and start again, so it discards the same edits as Abort. */
  readonly restarts?: boolean;
  readonly unresolved: readonly string[];
  /** Files with edits that Abort would discard. */
  readonly edited: readonly string[];
  /** Identifies the state, so that Continue and Abort act only on what was shown. */
  readonly token: string;
}

export interface FailedCheck {
  readonly name: string;
  readonly url: string | null;
  /** Set for a job of GitHub Actions, which has a log. */
  readonly jobId: number | null;
  readonly summary: string;
}

/** One open thread of review comments. */
export interface ReviewThread {
  readonly path: string;
  readonly line: number | null;
  /** The lines of the diff that end at the commented line. */
  readonly code: string;
  readonly comments: readonly { readonly author: string; readonly text: string }[];
}

export interface PullRequest {
  readonly number: number;
  readonly url: string;
  readonly title: string;
  readonly state: 'open' | 'draft' | 'closed' | 'merged';
  /** The commit that `checks` is about. */
  readonly head: string;
  /** `unknown` means that the answer was incomplete. */
  readonly checks: 'passed' | 'failed' | 'running' | 'none' | 'unknown';
  readonly decision: 'approved' | 'changes-requested' | 'required' | null;
  readonly failed: readonly FailedCheck[];
  readonly threads: readonly ReviewThread[];
}

export function isOpenPullRequest(one: PullRequest | null | undefined): one is PullRequest {
  return one?.state === 'open' || one?.state === 'draft';
}

/** Where a folder's branch stands, read without touching the checkout. */
export interface Standing {
  readonly branch: string | null;
  readonly head: string | null;
  readonly obstacle: string | null;
  readonly uncommitted: number;
  readonly base: BaseStanding | null;
  /** The branch is its own base, or the remote's default branch. */
  readonly isDefault: boolean;
  readonly incoming: Incoming | null;
  readonly remote: RemoteStanding | null;
  /** The base has all of the branch's work, whether as its commits or squashed. */
  readonly isMerged: boolean;
  readonly unfinished: UnfinishedLanding | null;
  readonly pullRequest: PullRequest | null;
  /** Why the pull request could not be read last time. */
  readonly pullRequestProblem: string | null;
}

/** What a push with a lease would remove from the remote branch. */
export interface Lease {
  readonly commit: string;
  readonly dropped: readonly CommitSummary[];
}

export interface PullRequestText {
  readonly title: string;
  readonly body: string;
}

/** A git action that was started from a draft, which has no transcript to show it in. */
export interface DraftAction {
  readonly id: string;
  readonly workspaceId: string;
  readonly title: string;
  readonly line: string;
  readonly output: string;
  readonly status: 'in_progress' | 'completed' | 'failed' | 'interrupted';
  readonly failure: { readonly text: string; readonly needsPrompt: boolean } | null;
}
