import { attachmentHandlers, type AttachmentHandlerParts } from './attachment-handlers';
import type { Audience } from './audience';
import type { Desktop } from './desktop';
import { draftHandlers, type DraftHandlerParts } from './draft-handlers';
import { libraryHandlers, type LibraryHandlerParts } from './library-handlers';
import { pickerHandlers, type PickerHandlerParts } from './picker-handlers';
import { reviewHandlers, type ReviewHandlerParts } from './review-handlers';
import type { Handlers } from './router';
import { sessionHandlers, type SessionHandlerParts } from './session-handlers';
import { settingsHandlers, type SettingsHandlerParts } from './settings-handlers';
import { transferHandlers, type TransferHandlerParts } from './transfer-handlers';
import { undoHandlers, type UndoHandlerParts } from './undo-handlers';
import { windowHandlers, type WindowHandlerParts } from './window-handlers';
import { workspaceHandlers, type WorkspaceHandlerParts } from './workspace-handlers';
import { worktreeHandlers, type WorktreeHandlerParts } from './worktree-handlers';

type HandlerParts = DraftHandlerParts &
  AttachmentHandlerParts &
  SessionHandlerParts &
  PickerHandlerParts &
  UndoHandlerParts &
  ReviewHandlerParts &
  LibraryHandlerParts &
  TransferHandlerParts &
  WorkspaceHandlerParts &
  WorktreeHandlerParts &
  SettingsHandlerParts &
  WindowHandlerParts;

/** Hands each request of the contract to the handlers of its subject. */
export function createHandlers(
  parts: HandlerParts,
  audience: Audience,
  desktop: Desktop,
): Handlers {
  return {
    ...windowHandlers(parts, audience, desktop),
    ...draftHandlers(parts),
    ...attachmentHandlers(parts),
    ...sessionHandlers(parts),
    ...pickerHandlers(parts),
    ...undoHandlers(parts),
    ...reviewHandlers(parts, desktop),
    ...libraryHandlers(parts),
    ...transferHandlers(parts, desktop),
    ...workspaceHandlers(parts, desktop),
    ...worktreeHandlers(parts),
    ...settingsHandlers(parts, desktop),
  };
}
