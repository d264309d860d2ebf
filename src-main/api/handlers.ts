import type { Draft, DraftTarget } from '#contract/draft';
import { sidebarWidths } from '#contract/limits';
import type { OpenedDraft } from '#contract/requests';
import { noLongerWaiting } from '../controller/asks';
import type { QuitBarrier } from '../desktop/quit-barrier';
import { changeOperation } from '../operations/actions';
import { begin, resumeTurn } from '../operations/sender';
import { loadLayout, saveLayout } from '../settings/layout';
import type { Audience } from './audience';
import type { Shell } from './desktop';
import { libraryHandlers } from './library-handlers';
import type { Handlers } from './router';
import type { Services } from './services';
import { settingsHandlers } from './settings-handlers';
import { workspaceHandlers } from './workspace-handlers';

const recalledPrompts = 100;

/** Hands each request of the contract to the part that owns it. */
export function createHandlers(
  services: Services,
  audience: Audience,
  shell: Shell,
  barrier: QuitBarrier,
): Handlers {
  const { drafts, workspaces, catalog, journal, operations, controllers, dispatcher } = services;
  const { attachments, reader, agents } = services;

  const opened = (draft: Draft): OpenedDraft => ({
    draft,
    session: draft.sessionId ? catalog.get(draft.sessionId) : null,
  });

  const draftOf = (target: DraftTarget): Draft => {
    if ('draftId' in target) return drafts.get(target.draftId);
    if ('workspaceId' in target) {
      return drafts.active({ workspaceId: workspaces.get(target.workspaceId).id, sessionId: null });
    }
    const { id, workspaceId } = catalog.get(target.sessionId);
    return drafts.active({ workspaceId, sessionId: id });
  };

  return {
    start(_, client) {
      const last = client.draftId ? drafts.get(client.draftId) : drafts.restoreTarget();
      const isDeleted = last.sessionId && catalog.find(last.sessionId)?.shelf === 'deleted';
      const draft = isDeleted ? draftOf({ workspaceId: last.workspaceId }) : last;
      client.draftId = draft.id;
      audience.started(client);
      return {
        opened: opened(draft),
        workspaces: workspaces.list(),
        drafts: drafts.summaries(),
        setup: agents.setup(),
        sidebarWidth: loadLayout(services.database, 'sidebarWidth') ?? sidebarWidths.initial,
        pages: workspaces
          .list()
          .map(({ id }) => catalog.page({ workspaceId: id, shelf: 'active' })),
      };
    },

    openDraft: ({ target }) => opened(draftOf(target)),
    saveDraft(request, client) {
      services.earlyStart.typed(() => {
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
    setRestoreTarget({ draftId }, client) {
      client.draftId = drafts.get(draftId).id;
      drafts.setRestoreTarget(draftId);
    },
    listPrompts: () => operations.recentMessages(recalledPrompts),
    findFiles({ draftId, query }) {
      const { workspaceId, sessionId } = drafts.get(draftId);
      const place = workspaces.placeOf(workspaceId, sessionId);
      return place ? services.files.find(place, query) : [];
    },

    attachFile({ attachmentId, name, workspaceId, source }) {
      // A file of this machine cannot lie in a workspace of another.
      const place = workspaces.placeOf(workspaceId, null);
      const around = place?.host === services.hosts.local ? place : null;
      return reader.readFile({ id: attachmentId, name }, source, around);
    },
    attachImage: ({ attachmentId, image }) => reader.finishImage(attachmentId, image),
    attachText: ({ attachmentId, name, text }) =>
      reader.writePaste({ id: attachmentId, name }, text),
    readAttachments: ({ attachmentIds }) =>
      attachmentIds.flatMap((id) => attachments.get(id) ?? []),
    readAttachmentText: ({ attachmentId }) => reader.readText(attachmentId),

    begin: (request) => begin(services, request),
    changeOperation: (request) => changeOperation(services, request),

    readSession({ sessionId, around }, client) {
      client.sessionId = catalog.get(sessionId).id;
      return {
        transcript: around ? journal.around(sessionId, around) : journal.page(sessionId),
        operations: operations.unsettled(sessionId),
        activity: controllers.activityOf(sessionId),
      };
    },
    readTranscript: ({ sessionId, position, side }) => journal.page(sessionId, position, side),
    resumeTurn: (request) => resumeTurn(services, request),
    stopTurn: ({ sessionId, turnId }) => dispatcher.stop(sessionId, turnId),
    answerAsk({ sessionId, askId, answer }) {
      const turn = controllers.find(sessionId)?.turn;
      if (!turn) throw noLongerWaiting();
      turn.asks.answer(askId, answer);
    },
    stopProcess: ({ sessionId, processId }) => controllers.find(sessionId)?.stopProcess(processId),

    ...libraryHandlers(services, shell),
    ...workspaceHandlers(services, shell),
    ...settingsHandlers(services, shell),

    openWindow: ({ draftId }) => shell.openWindow(drafts.get(draftId).id),
    setSidebarWidth: ({ width }) => saveLayout(services.database, 'sidebarWidth', width),
    openLogs: () => shell.openLogs(),
    reportFlush: (report, client) => barrier.report(client, report),
  };
}
