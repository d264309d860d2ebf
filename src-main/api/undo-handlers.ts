import type { UndoParts } from '../changes/undo';
import type { CheckpointSpaceParts } from '../library/checkpoint-space';
import type { Handlers } from './router';

export type UndoHandlerParts = UndoParts & CheckpointSpaceParts;

const loadUndo = () => import('../changes/undo');
const loadSpace = () => import('../library/checkpoint-space');

export function undoHandlers(parts: UndoHandlerParts) {
  const { dispatcher, journal } = parts;
  const space = async () => new (await loadSpace()).CheckpointSpace(parts);
  return {
    skipCheckpoint({ sessionId, turnId }) {
      const turn = dispatcher.runningTurn(sessionId);
      if (turn?.id === turnId) turn.watch.skip();
    },
    previewUndo: async (request) => (await loadUndo()).previewUndo(parts, request),
    applyUndo: async (request) => (await loadUndo()).applyUndo(parts, request),
    undoRewind: async (request) => (await loadUndo()).undoRewind(parts, request),
    settleUndo: async (request) => (await loadUndo()).settleUndo(parts, request),
    readRewound: ({ sessionId, position, after }) => journal.rewound(sessionId, position, after),
    measureCheckpoints: async () => (await space()).usage(),
    clearCheckpoints: async ({ workspaceId }) => (await space()).clear(workspaceId),
  } satisfies Partial<Handlers>;
}
