import type { Draft, DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import { defaultProfile, type Profile } from '#contract/profile';
import { standaloneWorkspaceId } from '#contract/session';
import type { Services } from './services';

/** `shownId` is the draft that the window is leaving. */
export function openDraft(
  services: Services,
  target: DraftTarget,
  shownId?: string | null,
): OpenedDraft {
  const draft = draftOf(services, target, chosenIn(services, shownId));
  return { draft, session: draft.sessionId ? services.catalog.get(draft.sessionId) : null };
}

/** A user may choose an agent and then open a project, whose first draft should keep that agent. */
function chosenIn({ drafts }: Services, draftId?: string | null): Profile {
  const draft = draftId && drafts.has(draftId) ? drafts.get(draftId) : null;
  const isNewChat = draft?.workspaceId === standaloneWorkspaceId && !draft.sessionId;
  return isNewChat ? { ...defaultProfile, agent: draft.content.profile.agent } : defaultProfile;
}

function draftOf(
  { drafts, catalog, workspaces }: Services,
  target: DraftTarget,
  profileIfNew: Profile,
): Draft {
  if ('draftId' in target) return drafts.get(target.draftId);
  if ('workspaceId' in target) {
    return drafts.active(
      { workspaceId: workspaces.get(target.workspaceId).id, sessionId: null },
      profileIfNew,
    );
  }
  const { id, workspaceId } = catalog.get(target.sessionId);
  return drafts.active({ workspaceId, sessionId: id });
}
