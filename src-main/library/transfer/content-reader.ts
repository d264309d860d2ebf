import { randomUUID } from 'node:crypto';
import { storedFilesOf, type AttachmentContent } from '#contract/attachment';
import { limits } from '#contract/limits';
import type { ItemBody } from '#contract/transcript';
import type { AttachmentStore } from '../../attachments/attachment-store';
import type { BlobStore } from '../../attachments/blob-store';
import { contentRecord, type ContentRecord } from './session-file';

const knownTypes: readonly unknown[] = ['message', 'item', 'chunk'];

/** Text grows when it is stored as UTF-8. */
const largestAttachment = 3 * limits.copiedFileBytes;

const lost: AttachmentContent = {
  kind: 'failed',
  message: 'The imported file did not hold it whole.',
};

export interface ContentParts {
  readonly attachments: AttachmentStore;
  readonly blobs: BlobStore;
}

/** Turns the records after a header into transcript items, and stores their attachments. */
export class ContentReader {
  /** The files that this import has brought whole. It can refer to no others. */
  readonly #stored = new Set<string>();
  #file = { sha256: '', chunks: [] as Buffer[], size: 0 };

  constructor(private readonly parts: ContentParts) {}

  /** Null for a record that adds no item, such as one of a type that a later version added. */
  async read(value: unknown): Promise<ItemBody | 'damaged' | null> {
    const type = typeof value === 'object' && value && 'type' in value ? value.type : null;
    if (type === 'session') throw new Error('It holds more than one session.');
    // A message whose type is misspelt must not vanish as if it were of a later version.
    const isMessage = typeof value === 'object' && value && 'role' in value && 'text' in value;
    if (typeof type === 'string' && !knownTypes.includes(type) && !isMessage) return null;

    const { data: record } = contentRecord.safeParse(value);
    if (!record) return 'damaged';
    if (record.type === 'item') return record.item;
    if (record.type === 'chunk') return this.#addChunk(record).then(() => null);
    if (record.role === 'assistant') return { type: 'assistant', text: record.text };

    const attachments = (record.attachments ?? []).map(({ name, content }) => {
      const isWhole = storedFilesOf(content).every(({ sha256 }) => this.#stored.has(sha256));
      const ref = { id: randomUUID(), name };
      this.parts.attachments.addSealed(ref, isWhole ? content : lost);
      return ref;
    });
    return { type: 'user', text: record.text, attachments, confirmed: record.confirmed ?? true };
  }

  async #addChunk({ sha256, base64, isLast }: Extract<ContentRecord, { type: 'chunk' }>) {
    if (sha256 !== this.#file.sha256) this.#file = { sha256, chunks: [], size: 0 };
    const chunk = Buffer.from(base64, 'base64');
    this.#file.chunks.push(chunk);
    this.#file.size += chunk.length;
    if (this.#file.size > largestAttachment) {
      throw new Error('It holds an attachment past the limit.');
    }
    if (!isLast) return;

    // A file that lost a chunk is stored under another name, to which nothing refers.
    const stored = await this.parts.blobs.put(Buffer.concat(this.#file.chunks.splice(0)), '');
    this.#stored.add(stored.sha256);
    this.#file.size = 0;
  }
}
