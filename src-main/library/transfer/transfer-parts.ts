import type { AttachmentStore } from '../../attachments/attachment-store';
import type { BlobStore } from '../../attachments/blob-store';
import type { Log } from '../../base/log';
import type { DraftStore } from '../../drafts/draft-store';
import type { Catalog } from '../../sessions/catalog';
import type { SessionFolders } from '../../sessions/session-folders';
import type { SessionLocks } from '../../sessions/session-locks';
import type { Journal } from '../../transcript/journal';
import type { WorkspaceStore } from '../../workspaces/workspace-store';
import type { SessionEraser } from '../session-eraser';
import type { SessionAssembler } from './session-assembler';

export interface TransferParts {
  readonly catalog: Catalog;
  readonly workspaces: WorkspaceStore;
  readonly folders: SessionFolders;
  readonly drafts: DraftStore;
  readonly journal: Journal;
  readonly attachments: AttachmentStore;
  readonly blobs: BlobStore;
  readonly locks: SessionLocks;
  readonly assembler: SessionAssembler;
  readonly eraser: SessionEraser;
  readonly log: Log;
}
