import type { Handlers } from './router';
import type { Services } from './services';

export function undoHandlers(services: Services) {
  const { undo, apply, checkpointSpace, dispatcher, journal, folders, restager } = services;
  const restaging = <Value>(
    { sessionId }: { sessionId: string },
    work: Promise<Value>,
  ): Promise<Value> => restager.after(folders.ownerFor(sessionId, 'undo'), work);
  return {
    skipCheckpoint({ sessionId, turnId }) {
      const turn = dispatcher.runningTurn(sessionId);
      if (turn?.id === turnId) turn.watch.skip();
    },
    previewUndo: ({ sessionId, target, resolutions }) =>
      target.kind === 'apply'
        ? apply.previewApply(sessionId, resolutions)
        : undo.previewUndo(sessionId, target, resolutions),
    applyUndo: (request) =>
      request.target.kind === 'apply'
        ? apply.apply(request)
        : restaging(request, undo.applyUndo(request.target, request)),
    keepMine: (request) => restaging(request, undo.keepMine(request)),
    undoRewind: (request) => restaging(request, undo.undoRewind(request)),
    resolveUnfinishedUndo: (request) => undo.resolveUnfinishedUndo(request),
    readRewound: ({ sessionId, position, after }) => journal.rewound(sessionId, position, after),
    measureCheckpoints: async () => (await checkpointSpace()).usage(),
    clearCheckpoints: async ({ workspaceId }) => (await checkpointSpace()).clear(workspaceId),
  } satisfies Partial<Handlers>;
}
