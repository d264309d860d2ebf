import type { AttachmentStore } from '../../attachments/attachment-store';
import type { BlobStore } from '../../attachments/blob-store';
import type { UndoParts } from '../../undo/undo-parts';
import type { SessionEraser } from '../session-eraser';
import type { SessionAssembler } from './session-assembler';

export interface TransferParts extends Pick<
  UndoParts,
  'catalog' | 'workspaces' | 'folders' | 'drafts' | 'journal' | 'locks' | 'log'
> {
  readonly attachments: AttachmentStore;
  readonly blobs: BlobStore;
  readonly assembler: SessionAssembler;
  readonly eraser: SessionEraser;
}
