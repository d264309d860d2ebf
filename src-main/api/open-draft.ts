import type { Draft, DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import type { DraftStore } from '../drafts/draft-store';
import type { Catalog } from '../sessions/catalog';
import type { WorkspaceStore } from '../workspaces/workspace-store';

export interface OpeningParts {
  readonly drafts: DraftStore;
  readonly catalog: Catalog;
  readonly workspaces: WorkspaceStore;
}

/** A draft together with its session, as a page needs it. */
export function openDraft(parts: OpeningParts, target: DraftTarget): OpenedDraft {
  const draft = draftOf(parts, target);
  return { draft, session: draft.sessionId ? parts.catalog.get(draft.sessionId) : null };
}

function draftOf({ drafts, catalog, workspaces }: OpeningParts, target: DraftTarget): Draft {
  if ('draftId' in target) return drafts.get(target.draftId);
  if ('workspaceId' in target) {
    return drafts.active({ workspaceId: workspaces.get(target.workspaceId).id, sessionId: null });
  }
  const { id, workspaceId } = catalog.get(target.sessionId);
  return drafts.active({ workspaceId, sessionId: id });
}
