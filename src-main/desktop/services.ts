import type { AttachmentReader } from '../attachments/attachment-reader';
import type { OperationParts } from '../operations/sender';
import type { SessionParts } from '../sessions/session-parts';
import type { FileFinder } from '../workspaces/file-finder';

/** Everything below the desktop, as `parts.ts` hands it over. */
export interface Services extends SessionParts, OperationParts {
  readonly reader: AttachmentReader;
  readonly files: FileFinder;
  close(): Promise<void>;
}
