import type { Comment } from './review';

/** An attachment's place in a message. It exists from the paste or drop, before any reading. */
export interface AttachmentRef {
  readonly id: string;
  readonly name: string;
}

export type AttachmentContent =
  | { readonly kind: 'reading' }
  | { readonly kind: 'failed'; readonly message: string }
  | { readonly kind: 'link'; readonly path: string; readonly folder: boolean }
  | ({ readonly kind: 'image'; readonly sent: StoredFile } & StoredFile)
  /**
   * Stored as UTF-8, whatever the original's encoding. A paste can be edited, and so can the `comments`
   * that a text was made from.
   */
  | ({ readonly kind: 'text' | 'paste'; readonly comments?: readonly Comment[] } & StoredFile)
  | ({ readonly kind: 'file' } & StoredFile);

export interface StoredFile {
  readonly sha256: string;
  readonly size: number;
  readonly mimeType: string;
}

export interface Attachment extends AttachmentRef {
  readonly revision: number;
  readonly content: AttachmentContent;
}

export function storedFilesOf(content: AttachmentContent): StoredFile[] {
  if (content.kind === 'image') return [content, content.sent];
  return 'sha256' in content ? [content] : [];
}

/** Only the page has decoders for every image type, so main asks it to prove and scale them. */
export type ImageWork = 'none' | 'verify' | 'convert';

export const appOrigin = 'holdfast://app';

export function imageUrl(sha256: string): string {
  return `${appOrigin}/images/${sha256}`;
}
