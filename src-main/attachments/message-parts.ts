import type { Attachment, StoredFile } from '#contract/attachment';
import type { Host } from '../hosts/host';
import type { BlobStore } from './blob-store';

export type MessagePart = { readonly name: string } & (
  | ({ readonly kind: 'image'; readonly base64: string } & StoredFile)
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'path'; readonly path: string; readonly mimeType?: string }
);

/** Inlining more than this would overflow a model's context window or its API's request size. */
const inlineTextBytes = 400_000;
const inlineImageBytes = 20 * 1024 * 1024;

export interface PartsTarget {
  readonly blobs: BlobStore;
  readonly host: Host;
  readonly acceptsImages: boolean;
  /** If false, even a short text is passed as a file path. */
  readonly acceptsText?: boolean;
}

/** An attachment that cannot be sent inline is passed to the agent as a file path. */
export async function messageParts(
  attachments: readonly Attachment[],
  { blobs, host, acceptsImages, acceptsText = true }: PartsTarget,
): Promise<MessagePart[]> {
  const parts: MessagePart[] = [];
  let textRoom = acceptsText ? inlineTextBytes : 0;
  let imageRoom = acceptsImages ? inlineImageBytes : 0;

  const staged = async (name: string, file: StoredFile): Promise<MessagePart> => {
    const path = await host.disk.stage(blobs.pathOf(file.sha256), file.sha256, safeFileName(name));
    return { kind: 'path', name, path, mimeType: file.mimeType };
  };

  for (const { name, content } of attachments) {
    if (content.kind === 'reading' || content.kind === 'failed') {
      throw new Error(`“${name}” could not be attached.`);
    } else if (content.kind === 'link') {
      parts.push({ kind: 'path', name, path: await host.disk.share(content.path) });
    } else if (content.kind === 'image' && content.sent.size <= imageRoom) {
      imageRoom -= content.sent.size;
      const base64 = (await blobs.read(content.sent.sha256)).toString('base64');
      parts.push({ kind: 'image', name, base64, ...content.sent });
    } else if ((content.kind === 'text' || content.kind === 'paste') && content.size <= textRoom) {
      textRoom -= content.size;
      parts.push({ kind: 'text', name, text: (await blobs.read(content.sha256)).toString() });
    } else {
      parts.push(await staged(name, content));
    }
  }
  return parts;
}

export function partAsText(part: Exclude<MessagePart, { kind: 'image' }>): string {
  const name = JSON.stringify(part.name);
  return part.kind === 'text'
    ? `<attachment name=${name}>\n${part.text}\n</attachment>`
    : `<attachment name=${name} path=${JSON.stringify(part.path)} />`;
}

/** Makes a name valid on every file system. A long name is cut at the front, to keep its extension. */
export function safeFileName(name: string): string {
  const plain = name.replace(/[\p{Cc}/\\:*?"<>|]/gu, '_').replace(/[. ]+$/, '');
  const short = [...plain].slice(-60).join('');
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|^$/i.test(short) ? `_${short}` : short;
}
