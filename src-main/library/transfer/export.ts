import { createReadStream } from 'node:fs';
import { storedFilesOf } from '#contract/attachment';
import type { ItemBody } from '#contract/transcript';
import { writeDurably } from '../../base/durable-file';
import { errorCode } from '../../base/error-code';
import { markdownOf } from './markdown';
import { format, isPortable, type ContentRecord } from './session-file';
import type { TransferParts } from './transfer-parts';

const chunkBytes = 768 * 1024;

/**
 * Exports the title and the transcript, never a runtime's private journal entries. JSON Lines adds the
 * session's ids and times, the project's location, and the attached files.
 */
export function exportSession(
  parts: TransferParts,
  sessionId: string,
  as: 'markdown' | 'jsonl',
  file: string,
): Promise<void> {
  return writeDurably(file, (as === 'markdown' ? markdown : jsonLines)(parts, sessionId));
}

async function* markdown({ catalog, journal }: TransferParts, sessionId: string) {
  yield `# ${catalog.get(sessionId).title}\n`;
  for await (const items of journal.pages(sessionId)) {
    const passages = items.flatMap(({ body }) => markdownOf(body) ?? []);
    yield passages.map((passage) => `\n${passage}\n`).join('');
  }
}

async function* jsonLines(parts: TransferParts, sessionId: string): AsyncGenerator<string> {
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
  parts: TransferParts,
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
    // A missing file should not fail the whole export. An import marks that attachment as missing.
    if (errorCode(error) !== 'ENOENT') throw error;
  }
}
