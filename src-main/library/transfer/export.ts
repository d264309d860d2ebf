import { createReadStream } from 'node:fs';
import { storedFilesOf } from '#contract/attachment';
import type { ItemBody } from '#contract/transcript';
import { writeDurably } from '../../base/durable-file';
import type { SessionParts } from '../../controller/session-parts';
import { errorCode } from '../../database/storage-failure';
import { markdownOf } from './markdown';
import { format, isPortable, type ContentRecord } from './session-file';

const chunkBytes = 768 * 1024;

/** Both formats are made from the transcript alone, so no other record can get into them. */
export function exportSession(
  parts: SessionParts,
  sessionId: string,
  as: 'markdown' | 'jsonl',
  file: string,
): Promise<void> {
  return writeDurably(file, (as === 'markdown' ? markdown : jsonLines)(parts, sessionId));
}

async function* markdown({ catalog, journal }: SessionParts, sessionId: string) {
  yield `# ${catalog.get(sessionId).title}\n`;
  for await (const items of journal.pages(sessionId)) {
    const passages = items.flatMap(({ body }) => markdownOf(body) ?? []);
    yield passages.map((passage) => `\n${passage}\n`).join('');
  }
}

async function* jsonLines(parts: SessionParts, sessionId: string): AsyncGenerator<string> {
  const line = (record: object): string => `${JSON.stringify(record)}\n`;
  const { id, workspaceId, title, parentId, createdAt, updatedAt } = parts.catalog.get(sessionId);
  const cwd = parts.workspaces.get(workspaceId).path;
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
  parts: SessionParts,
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
  const message = { type: 'message', role: 'user', text: body.text } as const;
  yield attachments.length > 0 ? { ...message, attachments } : message;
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
