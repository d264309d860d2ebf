import type { AttachmentReader } from '../attachments/attachment-reader';
import type { SessionParts } from '../controller/session-parts';
import type { OperationParts } from '../operations/sender';
import type { FileFinder } from '../workspaces/file-finder';

/** Everything below the desktop, as `parts.ts` hands it over. */
export interface Services extends SessionParts, OperationParts {
  readonly reader: AttachmentReader;
  readonly files: FileFinder;
  close(): Promise<void>;
}
