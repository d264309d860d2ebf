import type { Controllers } from '../controller/controllers';
import type { EarlyStart } from '../controller/early-start';
import type { OperationStore } from '../operations/operation-store';
import type { SessionFolders } from '../sessions/session-folders';
import type { FileFinder } from '../workspaces/file-finder';
import { openDraft, type OpeningParts } from './open-draft';
import type { Handlers } from './router';

export interface DraftHandlerParts extends OpeningParts {
  readonly operations: OperationStore;
  readonly controllers: Controllers;
  readonly earlyStart: EarlyStart;
  readonly folders: SessionFolders;
  readonly files: FileFinder;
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
        return controller?.isWarm || controller?.isBusy ? null : draft;
      });
      return drafts.save(request, client.id);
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
