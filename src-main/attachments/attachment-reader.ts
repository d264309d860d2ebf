import fs from 'node:fs/promises';
import type { Attachment, AttachmentContent, AttachmentRef, ImageWork } from '#contract/attachment';
import { limits, limitMessages } from '#contract/limits';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Comment } from '#contract/review';
import { errorCode } from '../base/error-code';
import { describeError, storageFailure } from '../database/storage-failure';
import type { HostFolder } from '../hosts/host';
import type { AttachmentStore } from './attachment-store';
import type { BlobStore } from './blob-store';
import { classify, isDecodableImage, mimeTypeOf } from './classify';
import { textOfComments } from './comments-text';

type Source = Payload<'attachFile'>['source'];

/** Reads pasted or dropped data and stores it as an attachment's content. It never changes a draft. */
export class AttachmentReader {
  constructor(
    private readonly store: AttachmentStore,
    private readonly blobs: BlobStore,
  ) {}

  /** For an image, returns the work that the page must do. The image stays pending until `finishImage`. */
  async readFile(
    ref: AttachmentRef,
    source: Source,
    ownFolders: readonly HostFolder[],
  ): Promise<ImageWork> {
    try {
      this.store.expect([ref]);
      if (!this.store.keepReading(ref.id)) return 'none';

      const link = 'path' in source ? await linkInstead(source.path, ownFolders) : null;
      if (link) return this.#settle(ref, link);

      const bytes = 'path' in source ? await fs.readFile(source.path) : source.bytes;
      if (bytes.length > limits.copiedFileBytes) throw new Error(limitMessages.file);

      const type = await classify(bytes);
      if (type.kind === 'text') return this.#settle(ref, await this.#storeText('text', type.text));

      const file = { kind: 'file', ...(await this.blobs.put(bytes, type.mimeType)) } as const;
      if (type.kind === 'file') return this.#settle(ref, file);
      this.store.fallBackTo(ref.id, file);
      return type.work;
    } catch (error) {
      // The page has the only copy of pasted bytes. Throwing lets the page try again.
      if ('bytes' in source && storageFailure(error)) throw error;
      this.store.fail(ref, describeReadError(error));
      return 'none';
    }
  }

  /** Stores an image that the page has verified or converted. An unusable image becomes a plain file. */
  async finishImage(id: string, image: Payload<'attachImage'>['image']): Promise<void> {
    const file = this.store.fallbackOf(id);
    if (file?.kind !== 'file') return;

    const original = { sha256: file.sha256, size: file.size, mimeType: file.mimeType };
    let sent = image === 'original' ? original : null;
    if (image instanceof Uint8Array) {
      const type = await classify(image);
      const isSendable = type.kind === 'image' && type.work === 'verify';
      if (isSendable) sent = await this.blobs.put(image, type.mimeType);
    }
    this.store.settle(id, sent ? { ...original, kind: 'image', sent } : file);
  }

  async writePaste(ref: AttachmentRef, text: string): Promise<void> {
    checkPasteSize(text);
    this.store.expect([ref]);
    const content = await this.#storeText('paste', text);
    if (this.store.isSealed(ref.id) && this.store.get(ref.id)?.content.kind === 'paste') {
      throw new Refused('conflict', 'That text has been sent, so it can no longer be changed.');
    }
    this.store.settle(ref.id, content);
  }

  async writeComments(ref: AttachmentRef, comments: readonly Comment[]): Promise<Attachment> {
    const text = textOfComments(comments);
    checkPasteSize(text);
    const file = await this.blobs.put(Buffer.from(text), 'text/plain');
    if (this.store.isSealed(ref.id)) {
      throw new Refused('conflict', 'Those comments have been sent.');
    }
    this.store.expect([ref]);
    const content = { kind: 'text', ...file, comments } as const;
    this.store.settle(ref.id, content);
    return { ...ref, revision: this.store.get(ref.id)?.revision ?? 0, content };
  }

  async readText(id: string): Promise<string> {
    const content = this.store.get(id)?.content;
    if (content?.kind !== 'text' && content?.kind !== 'paste') {
      throw new Refused('not_found', 'That attachment holds no text.');
    }
    return (await this.blobs.read(content.sha256)).toString();
  }

  async #storeText(kind: 'text' | 'paste', text: string): Promise<AttachmentContent> {
    return { kind, ...(await this.blobs.put(Buffer.from(text), 'text/plain')) };
  }

  #settle({ id }: AttachmentRef, content: AttachmentContent): ImageWork {
    this.store.settle(id, content);
    return 'none';
  }
}

/** Returns a link for a folder, a huge file or a workspace file other than an image. Null means copy it. */
async function linkInstead(
  path: string,
  ownFolders: readonly HostFolder[],
): Promise<AttachmentContent | null> {
  const stat = await fs.stat(path);
  const link = { kind: 'link', path, folder: stat.isDirectory() } as const;
  // Reading a pipe or a device might never end.
  if (!stat.isFile() || stat.size > limits.copiedFileBytes) return link;

  const onThisMachine = ownFolders.filter(({ host }) => host.isLocal);
  const places = await Promise.all(
    onThisMachine.map(({ host, cwd }) => host.disk.placeIn(cwd, path)),
  );
  if (places.every((place) => place === null)) return null;

  const handle = await fs.open(path);
  try {
    const { buffer, bytesRead } = await handle.read();
    return isDecodableImage(await mimeTypeOf(buffer.subarray(0, bytesRead))) ? null : link;
  } finally {
    await handle.close();
  }
}

function checkPasteSize(text: string): void {
  if (Buffer.byteLength(text) > limits.pasteBytes) {
    throw new Refused('too_large', limitMessages.paste);
  }
}

function describeReadError(error: unknown): string {
  if (errorCode(error) === 'ENOENT') return 'The file is no longer there.';
  if (errorCode(error) === 'EACCES') return 'You do not have permission to read it.';
  return describeError(error);
}
