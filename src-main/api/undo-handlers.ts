import type { UndoParts } from '../undo/undo';
import type { CheckpointSpaceParts } from '../housekeeping/checkpoint-space';
import type { Handlers } from './router';

export type UndoHandlerParts = UndoParts & CheckpointSpaceParts;

const loadUndo = () => import('../undo/undo');
const loadApply = () => import('../worktrees/apply/apply-job');
const loadSpace = () => import('../housekeeping/checkpoint-space');

export function undoHandlers(parts: UndoHandlerParts) {
  const { dispatcher, journal } = parts;
  const space = async () => new (await loadSpace()).CheckpointSpace(parts);
  return {
    skipCheckpoint({ sessionId, turnId }) {
      const turn = dispatcher.runningTurn(sessionId);
      if (turn?.id === turnId) turn.watch.skip();
    },
    previewUndo: async ({ sessionId, target }) =>
      target.kind === 'apply'
        ? (await loadApply()).previewApply(parts, sessionId)
        : (await loadUndo()).previewUndo(parts, sessionId, target),
    applyUndo: async (request) =>
      request.target.kind === 'apply'
        ? (await loadApply()).apply(parts, request)
        : (await loadUndo()).applyUndo(parts, request.target, request),
    keepMine: async (request) => (await loadUndo()).keepMine(parts, request),
    undoRewind: async (request) => (await loadUndo()).undoRewind(parts, request),
    resolveUnfinishedUndo: async (request) =>
      (await loadUndo()).resolveUnfinishedUndo(parts, request),
    readRewound: ({ sessionId, position, after }) => journal.rewound(sessionId, position, after),
    measureCheckpoints: async () => (await space()).usage(),
    clearCheckpoints: async ({ workspaceId }) => (await space()).clear(workspaceId),
  } satisfies Partial<Handlers>;
}
