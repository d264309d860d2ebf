import { asideHandlers } from './aside-handlers';
import { attachmentHandlers } from './attachment-handlers';
import type { Audience } from './audience';
import { checkHandlers } from './check-handlers';
import type { Desktop } from './desktop';
import { draftHandlers } from './draft-handlers';
import { fileHandlers } from './file-handlers';
import { landingHandlers } from './landing-handlers';
import { libraryHandlers } from './library-handlers';
import { pickerHandlers } from './picker-handlers';
import { previewHandlers } from './preview-handlers';
import { reviewHandlers } from './review-handlers';
import type { Handlers } from './router';
import type { Services } from './services';
import { sessionHandlers } from './session-handlers';
import { settingsHandlers } from './settings-handlers';
import { terminalHandlers } from './terminal-handlers';
import { transferHandlers } from './transfer-handlers';
import { undoHandlers } from './undo-handlers';
import { windowHandlers } from './window-handlers';
import { workspaceHandlers } from './workspace-handlers';
import { worktreeHandlers } from './worktree-handlers';

export function createHandlers(services: Services, audience: Audience, desktop: Desktop): Handlers {
  return {
    ...windowHandlers(services, audience, desktop),
    ...draftHandlers(services),
    ...attachmentHandlers(services),
    ...sessionHandlers(services),
    ...pickerHandlers(services),
    ...undoHandlers(services),
    ...reviewHandlers(services, desktop),
    ...fileHandlers(services),
    ...landingHandlers(services, desktop),
    ...checkHandlers(services),
    ...asideHandlers(services),
    ...libraryHandlers(services),
    ...transferHandlers(services, desktop),
    ...workspaceHandlers(services, desktop),
    ...worktreeHandlers(services),
    ...terminalHandlers(services, desktop),
    ...previewHandlers(services),
    ...settingsHandlers(services, desktop),
  };
}
