import type { Handlers } from './router';
import type { Services } from './services';

export function undoHandlers(services: Services) {
  const { undo, apply, checkpointSpace, dispatcher, journal } = services;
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
        : undo.applyUndo(request.target, request),
    keepMine: (request) => undo.keepMine(request),
    undoRewind: (request) => undo.undoRewind(request),
    resolveUnfinishedUndo: (request) => undo.resolveUnfinishedUndo(request),
    readRewound: ({ sessionId, position, after }) => journal.rewound(sessionId, position, after),
    measureCheckpoints: async () => (await checkpointSpace()).usage(),
    clearCheckpoints: async ({ workspaceId }) => (await checkpointSpace()).clear(workspaceId),
  } satisfies Partial<Handlers>;
}
