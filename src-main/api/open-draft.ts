import type { Draft, DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import type { Services } from './services';

export function openDraft(services: Services, target: DraftTarget): OpenedDraft {
  const draft = draftOf(services, target);
  return { draft, session: draft.sessionId ? services.catalog.get(draft.sessionId) : null };
}

function draftOf({ drafts, catalog, workspaces }: Services, target: DraftTarget): Draft {
  if ('draftId' in target) return drafts.get(target.draftId);
  if ('workspaceId' in target) {
    return drafts.active({ workspaceId: workspaces.get(target.workspaceId).id, sessionId: null });
  }
  const { id, workspaceId } = catalog.get(target.sessionId);
  return drafts.active({ workspaceId, sessionId: id });
}
