import type { Desktop } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

export function landingHandlers(
  { landing, reviews, draftActions, resolutionDrafts }: Services,
  desktop: Desktop,
) {
  return {
    readStanding: (request) => landing.readStanding(request),
    prepareCommit: ({ draftId }) => landing.prepareCommit(draftId),
    saveCommitMessage: ({ draftId, message }) =>
      reviews.keepMessage(draftId, { commitMessage: message, committedOn: null }),
    commit: (request) => landing.commit(request),
    applyAndCommit: (request) => landing.applyAndCommit(request),
    prepareLease: (request) => landing.prepareLease(request),
    push: (request) => landing.push(request),
    updateBranch: (request) => landing.updateBranch(request),
    readUpdateConflicts: (request) => landing.readUpdateConflicts(request),
    async resolveUpdateConflicts(request) {
      await landing.resolveUpdateConflicts(request);
      resolutionDrafts.forget(request.resolutions);
    },
    finishLanding: (request) => landing.finishLanding(request),
    mergeBranch: (request) => landing.mergeBranch(request),
    preparePullRequest: (request) =>
      landing.preparePullRequest(request, (page) => desktop.openInBrowser(page)),
    savePullRequestText: (request) => landing.savePullRequestText(request),
    createPullRequest: (request) => landing.createPullRequest(request),
    describePullRequest: (request) => landing.describePullRequest(request),
    writeMessage: (request) => landing.writeMessage(request),
    stopWritingMessage: (request) => landing.stopWritingMessage(request),
    readDraftAction: ({ workspaceId }) => draftActions.viewOf(workspaceId),
    changeDraftAction: (request) => draftActions.change(request),
  } satisfies Partial<Handlers>;
}
