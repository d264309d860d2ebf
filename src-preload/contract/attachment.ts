import type { Comment } from './review';

/** A message holds this reference from the moment of the paste or drop, before the file is read. */
export interface AttachmentRef {
  readonly id: string;
  readonly name: string;
}

export type AttachmentContent =
  | { readonly kind: 'reading' }
  | { readonly kind: 'failed'; readonly message: string }
  | { readonly kind: 'link'; readonly path: string; readonly folder: boolean }
  | ({ readonly kind: 'image'; readonly sent: StoredFile } & StoredFile)
  /** Text is stored as UTF-8. The user can still edit a paste, or the `comments` behind a text. */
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

/** Only the page can decode every image type, so main asks it to validate and scale images. */
export type ImageWork = 'none' | 'verify' | 'convert';

export const appOrigin = 'holdfast://app';

export function imageUrl(sha256: string): string {
  return `${appOrigin}/images/${sha256}`;
}
