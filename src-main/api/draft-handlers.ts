import type { Controllers } from '../controller/controllers';
import type { EarlyStart } from '../controller/early-start';
import type { Pickers } from '../controller/permissions/pickers';
import type { OperationStore } from '../operations/operation-store';
import type { WorktreeSetUps } from '../operations/worktree-set-ups';
import type { SessionFolders } from '../sessions/session-folders';
import type { FileFinder } from '../workspaces/file-finder';
import { openDraft, type OpeningParts } from './open-draft';
import type { Handlers } from './router';

export interface DraftHandlerParts extends OpeningParts {
  readonly setUps: WorktreeSetUps;
  readonly operations: OperationStore;
  readonly controllers: Controllers;
  readonly earlyStart: EarlyStart;
  readonly folders: SessionFolders;
  readonly files: FileFinder;
  readonly pickers: Pickers;
}

const recalledPrompts = 100;

export function draftHandlers(parts: DraftHandlerParts) {
  const { drafts, operations, controllers, earlyStart, folders, files } = parts;
  return {
    openDraft: ({ target }) => openDraft(parts, target),
    saveDraft(request, client) {
      earlyStart.typed(() => {
        const draft = drafts.get(request.draftId);
        const controller = controllers.find(draft.sessionId ?? '');
        // A worktree is made only when its first message is sent.
        const hasNoUse = parts.setUps.planFor(draft) ?? (controller?.isWarm || controller?.isBusy);
        return hasNoUse ? null : draft;
      });
      const before = drafts.sessionProfile(request.draftId);
      const result = drafts.save(request, client.id);
      // Read again, because a save that is stale or repeated changes nothing.
      const now = before && drafts.sessionProfile(request.draftId);
      if (now) parts.pickers.followDraft(now.sessionId, before.profile, now.profile);
      return result;
    },
    saveCaret: (request) => drafts.saveCaret(request),
    discardDraft: (request) => drafts.discard(request),
    keepDraft: ({ draftId }) => drafts.keep(draftId),
    resolveConflict: (request) => drafts.resolveConflict(request),
    listPrompts: () => operations.recentMessages(recalledPrompts),
    findFiles({ draftId, query }) {
      const folder = folders.of(drafts.get(draftId));
      return folder ? files.find(folder, query) : [];
    },
  } satisfies Partial<Handlers>;
}
