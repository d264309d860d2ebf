import { openDraft } from './open-draft';
import type { Handlers } from './router';
import type { Services } from './services';

const recalledPrompts = 100;

export function draftHandlers(services: Services) {
  const { drafts, operations, controllers, earlyStart, setUps } = services;
  return {
    openDraft: ({ target }, client) => openDraft(services, target, client.draftId),
    saveDraft(request, client) {
      earlyStart.typed(() => {
        const draft = drafts.get(request.draftId);
        const controller = controllers.find(draft.sessionId ?? '');
        // Don't start an agent early if the session has one, or if the draft's worktree does not exist yet.
        const hasNoUse = setUps.planFor(draft) ?? (controller?.isWarm || controller?.isBusy);
        return hasNoUse ? null : draft;
      });
      return drafts.save(request, client.id);
    },
    saveCaret: (request) => drafts.saveCaret(request),
    discardDraft: (request) => drafts.discard(request),
    keepDraft: ({ draftId }) => drafts.keep(draftId),
    resolveConflict: (request) => drafts.resolveConflict(request),
    listPrompts: () => operations.recentMessages(recalledPrompts),
  } satisfies Partial<Handlers>;
}
