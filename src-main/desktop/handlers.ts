import type { Draft, DraftTarget } from '#contract/draft';
import type { OpenedDraft } from '#contract/requests';
import { changeOperation } from '../operations/actions';
import { begin, resumeTurn } from '../operations/sender';
import { noLongerWaiting } from '../sessions/asks';
import type { Audience } from './audience';
import type { QuitBarrier } from './quit-barrier';
import type { Handlers } from './router';
import type { Services } from './services';
import { settingsHandlers } from './settings-handlers';

/** What a request can ask of the operating system. */
export interface Shell {
  open(draftId: string): void;
  chooseFolder(): Promise<string | null>;
  openPath(path: string): Promise<void>;
}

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
      const draft = client.draftId ? drafts.get(client.draftId) : drafts.restoreTarget();
      client.draftId = draft.id;
      audience.started(client);
      return {
        opened: opened(draft),
        workspaces: workspaces.list(),
        drafts: drafts.summaries(),
        setup: agents.setup(),
        pages: workspaces.list().map(({ id }) => catalog.page(id)),
      };
    },

    openDraft: ({ target }) => opened(draftOf(target)),
    saveDraft: (request, client) => drafts.save(request, client.id),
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

    attachFile: ({ attachmentId, name, workspaceId, source }) =>
      reader.readFile({ id: attachmentId, name }, source, workspaces.placeOf(workspaceId, null)),
    attachImage: ({ attachmentId, image }) => reader.finishImage(attachmentId, image),
    attachText: ({ attachmentId, name, text }) =>
      reader.writePaste({ id: attachmentId, name }, text),
    readAttachments: ({ attachmentIds }) =>
      attachmentIds.flatMap((id) => attachments.get(id) ?? []),
    readAttachmentText: ({ attachmentId }) => reader.readText(attachmentId),

    begin: (request) => begin(services, request),
    changeOperation: (request) => changeOperation(services, request),

    listSessions: ({ workspaceId, before }) => catalog.page(workspaceId, before),
    readSession({ sessionId }, client) {
      client.sessionId = catalog.get(sessionId).id;
      return {
        transcript: journal.page(sessionId),
        operations: operations.unsettled(sessionId),
        activity: controllers.activityOf(sessionId),
      };
    },
    readTranscript: ({ sessionId, before }) => journal.page(sessionId, before),
    resumeTurn: (request) => resumeTurn(services, request),
    stopTurn: ({ sessionId, turnId }) => dispatcher.stop(sessionId, turnId),
    answerAsk({ sessionId, askId, answer }) {
      const turn = controllers.find(sessionId)?.turn;
      if (!turn) throw noLongerWaiting();
      turn.asks.answer(askId, answer);
    },
    stopProcess: ({ sessionId, processId }) => controllers.find(sessionId)?.stopProcess(processId),

    ...settingsHandlers(services, shell),

    async openProject() {
      const folder = await shell.chooseFolder();
      return folder === null ? null : workspaces.openProject(folder);
    },
    openWindow: ({ draftId }) => shell.open(drafts.get(draftId).id),
    reportFlush: (report, client) => barrier.report(client, report),
  };
}
