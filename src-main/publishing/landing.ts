// The request handlers for commit, push, update, merge and pull requests, which load together on first use.
export { applyAndCommit } from './apply-and-commit';
export { commit, prepareCommit } from './commit';
export { mergeBranch } from './merge';
export { createPullRequest, preparePullRequest, savePullRequestText } from './pull-requests/create';
export { describePullRequest } from './pull-requests/describe-pull-request';
export { prepareLease, push } from './push';
export { readStanding } from './standing/read-standing';
export { finishLanding } from './update/finish';
export { readUpdateConflicts, resolveUpdateConflicts } from './update/resolve-conflicts';
export { updateBranch } from './update/update';
export { stopWritingMessage, writeMessage } from './write-message';
