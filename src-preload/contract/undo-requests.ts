import { z } from 'zod';
import type { CheckpointUsage, UndoPreview } from './changes';
import { request } from './request';
import { count, id, listOf, path, resolutions, sessionId, undoTarget } from './shapes';
import type { TranscriptPage } from './transcript';

export const undoRequests = {
  skipCheckpoint: request({ sessionId, turnId: id }).returns(),
  previewUndo: request({
    sessionId,
    target: undoTarget,
    resolutions: resolutions.optional(),
  }).returns<UndoPreview>(),
  applyUndo: request({
    sessionId,
    target: undoTarget,
    /** The paths that the user saw. The request is refused if other files are now affected. */
    shown: listOf(path),
    /** The unticked paths, or `all` to rewind only the conversation. */
    skipped: z.union([listOf(path), z.literal('all')]),
    /** The tokens of the files that the user ticked even though the preview showed a `caution`. */
    forced: listOf(id),
    /** Every conflict in a ticked file needs a resolution, or the request is refused. */
    resolutions: resolutions.optional(),
    /** Do not abort the git operation, such as a merge, that the turn began. */
    keepsOperation: z.boolean().optional(),
  }).returns(),
  keepMine: request({ sessionId, turnId: id }).returns(),
  undoRewind: request({ sessionId, position: count }).returns(),
  /** Reads one page of the items that a rewind hid. */
  readRewound: request({ sessionId, position: count, after: count }).returns<TranscriptPage>(),
  resolveUnfinishedUndo: request({
    undoId: id,
    choice: z.enum(['finish', 'go-back', 'leave']),
  }).returns(),
  measureCheckpoints: request({}).returns<readonly CheckpointUsage[]>(),
  clearCheckpoints: request({ workspaceId: id }).returns(),
};
