import { createReadStream } from 'node:fs';
import { storedFilesOf } from '#contract/attachment';
import type { ItemBody } from '#contract/transcript';
import type { AttachmentStore } from '../../attachments/attachment-store';
import type { BlobStore } from '../../attachments/blob-store';
import { writeDurably } from '../../base/durable-file';
import { errorCode } from '../../base/error-code';
import type { Catalog } from '../../sessions/catalog';
import type { SessionFolders } from '../../sessions/session-folders';
import type { Journal } from '../../transcript/journal';
import { markdownOf } from './markdown';
import { format, isPortable, type ContentRecord } from './session-file';

const chunkBytes = 768 * 1024;

export interface ExportParts {
  readonly catalog: Catalog;
  readonly folders: SessionFolders;
  readonly journal: Journal;
  readonly attachments: AttachmentStore;
  readonly blobs: BlobStore;
}

/** Both formats are made from the transcript alone, so no other record can get into them. */
export function exportSession(
  parts: ExportParts,
  sessionId: string,
  as: 'markdown' | 'jsonl',
  file: string,
): Promise<void> {
  return writeDurably(file, (as === 'markdown' ? markdown : jsonLines)(parts, sessionId));
}

async function* markdown({ catalog, journal }: ExportParts, sessionId: string) {
  yield `# ${catalog.get(sessionId).title}\n`;
  for await (const items of journal.pages(sessionId)) {
    const passages = items.flatMap(({ body }) => markdownOf(body) ?? []);
    yield passages.map((passage) => `\n${passage}\n`).join('');
  }
}

async function* jsonLines(parts: ExportParts, sessionId: string): AsyncGenerator<string> {
  const line = (record: object): string => `${JSON.stringify(record)}\n`;
  const { id, title, parentId, createdAt, updatedAt } = parts.catalog.get(sessionId);
  const cwd = parts.folders.projectLocationOf(id);
  yield line({
    type: 'session',
    format,
    id,
    source: cwd ? 'project' : 'standalone',
    cwd: cwd ?? undefined,
    parentId: parentId ?? undefined,
    title,
    createdAt: new Date(createdAt).toISOString(),
    updatedAt: new Date(updatedAt).toISOString(),
  });

  const written = new Set<string>();
  for await (const items of parts.journal.pages(id)) {
    for (const { body } of items.filter((item) => isPortable(item.body))) {
      for await (const record of recordsOf(parts, body, written)) yield line(record);
    }
  }
}

async function* recordsOf(
  parts: ExportParts,
  body: ItemBody,
  written: Set<string>,
): AsyncGenerator<ContentRecord, void, void> {
  if (body.type === 'assistant') {
    return yield { type: 'message', role: 'assistant', text: body.text };
  }
  if (body.type !== 'user') return yield { type: 'item', item: body };

  const attachments = body.attachments.flatMap(({ id, name }) => {
    const content = parts.attachments.get(id)?.content;
    return content ? { name, content } : [];
  });
  for (const { sha256, size } of attachments.flatMap(({ content }) => storedFilesOf(content))) {
    if (!written.has(sha256)) yield* chunksOf(parts.blobs.pathOf(sha256), sha256, size);
    written.add(sha256);
  }
  yield {
    type: 'message',
    role: 'user',
    text: body.text,
    ...(!body.confirmed && { confirmed: false }),
    ...(attachments.length > 0 && { attachments }),
  };
}

async function* chunksOf(
  file: string,
  sha256: string,
  size: number,
): AsyncGenerator<ContentRecord, void, void> {
  let left = size;
  try {
    if (size === 0) return yield { type: 'chunk', sha256, isLast: true, base64: '' };
    for await (const chunk of createReadStream(file, { highWaterMark: chunkBytes })) {
      const bytes = chunk as Buffer;
      left -= bytes.length;
      yield { type: 'chunk', sha256, isLast: left <= 0, base64: bytes.toString('base64') };
    }
  } catch (error) {
    // The conversation is worth more than a file that has gone. An import marks it as missing.
    if (errorCode(error) !== 'ENOENT') throw error;
  }
}
