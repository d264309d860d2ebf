// Sessions for Vitest, made by importing them.
import { randomUUID } from 'node:crypto';
import { importSessions } from '../src-main/library/transfer/import';
import { jsonLines } from './session-files';

export async function importBytes(main, bytes, options = {}) {
  const file = main.scratch.write(`files/${randomUUID()}.jsonl`, bytes);
  const [result] = await importSessions(main.parts, [file], options);
  return result;
}

export const importRecords = (main, ...records) => importBytes(main, jsonLines(...records));

export async function bodiesOf(main, sessionId) {
  const pages = await Array.fromAsync(main.parts.journal.pages(sessionId));
  return pages.flat().map(({ body }) => body);
}

export const textsOf = async (main, sessionId) =>
  (await bodiesOf(main, sessionId)).map(({ text }) => text);
