// The requests of this feature, which load together on first use.
export { applyAndCommit } from './apply-and-commit';
export { commit, prepareCommit } from './commit';
export { mergeBranch } from './merge';
export { createPullRequest, preparePullRequest, savePullRequestText } from './pull-requests/create';
export { describePullRequest } from './pull-requests/for-the-agent';
export { prepareLease, push } from './push';
export { readStanding } from './standing/on-screen';
export { finishLanding } from './update/finish';
export { readUpdateConflicts, resolveUpdateConflicts } from './update/resolving';
export { updateBranch } from './update/update';
export { stopWritingMessage, writeMessage } from './write-message';
