import { randomUUID } from 'node:crypto';
import { storedFilesOf, type AttachmentContent } from '#contract/attachment';
import { limits } from '#contract/limits';
import type { ItemBody } from '#contract/transcript';
import { contentRecord, type ContentRecord } from './session-file';
import type { TransferParts } from './transfer-parts';

const knownTypes: readonly unknown[] = ['message', 'item', 'chunk'];

/** Text can grow to three times its size when it is converted to UTF-8. */
const largestAttachment = 3 * limits.copiedFileBytes;

const lost: AttachmentContent = {
  kind: 'failed',
  message: 'This attachment was missing or incomplete in the imported file.',
};

export class ContentReader {
  /** Hashes of the files that this import has stored. An imported message may refer only to these. */
  readonly #stored = new Set<string>();
  #file = { sha256: '', chunks: [] as Buffer[], size: 0 };

  constructor(private readonly parts: TransferParts) {}

  /** Returns null for a record that adds no item, such as a record type from a newer Holdfast. */
  async read(value: unknown): Promise<ItemBody | 'damaged' | null> {
    const type = typeof value === 'object' && value && 'type' in value ? value.type : null;
    if (type === 'session') throw new Error('It contains more than one session.');
    // A message with a misspelt type counts as damaged, rather than being skipped as a newer record type.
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
      throw new Error('It contains an attachment that is too large.');
    }
    if (!isLast) return;

    // If a chunk is missing, the file gets a different hash, so no message will refer to it.
    const stored = await this.parts.blobs.put(Buffer.concat(this.#file.chunks.splice(0)), '');
    this.#stored.add(stored.sha256);
    this.#file.size = 0;
  }
}
