import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { Refused } from '#contract/reply';
import { standaloneWorkspaceId } from '#contract/session';
import type { ImportResult } from '#contract/transfer';
import { errorCode } from '../../base/error-code';
import { describeError } from '../../database/storage-failure';
import type { JournalEntry } from '../../transcript/projection';
import { ContentReader } from './content-reader';
import {
  clashes,
  fingerprintOf,
  readHeaders,
  rejection,
  type ImportFile,
  type Rejected,
} from './import-plan';
import { readLines } from './json-lines';
import type { Append } from './session-assembler';
import type { TransferParts } from './transfer-parts';

const batchEntries = 200;
const batchBytes = 256 * 1024;
const filesAtOnce = 200;

export interface ImportOptions {
  readonly asCopy?: boolean;
  readonly onProgress?: (share: number) => void;
}

/** Imports files and folders of files. Each file is imported whole or not at all. */
export async function importSessions(
  parts: TransferParts,
  paths: readonly string[],
  { asCopy = false, onProgress }: ImportOptions = {},
): Promise<ImportResult[]> {
  const found = await readHeaders(paths);
  const candidates = found.filter((one) => 'header' in one);
  const clashOf = clashes(candidates, (id) => parts.catalog.find(id)?.parentId ?? null);
  const total = candidates.reduce((sum, { size }) => sum + size, 0);
  const projectsBefore = new Set(parts.workspaces.list().map(({ id }) => id));
  let done = 0;

  async function importOne(one: ImportFile | Rejected): Promise<ImportResult> {
    if (!('header' in one)) return { ...one, outcome: 'refused' };
    let counted = 0;
    const count = (bytes: number): void => {
      done += bytes - counted;
      counted = bytes;
      onProgress?.(done / total);
    };
    try {
      const clash = asCopy ? null : clashOf(one);
      if (clash) throw new Error(clash);
      const id = asCopy ? randomUUID() : one.header.id.toLowerCase();
      const damagedLines = await parts.locks.hold(id, () => importFile(parts, id, one, count));
      return { file: one.file, outcome: 'imported', sessionId: id, damagedLines };
    } catch (error) {
      done += one.size - counted;
      return refusalOf(one.file, error);
    }
  }

  const results: ImportResult[] = [];
  for (const group of groupsOf(found)) results.push(...(await Promise.all(group.map(importOne))));

  for (const cwd of new Set(candidates.flatMap(({ header }) => header.cwd ?? []))) {
    const { id } = parts.workspaces.at(cwd) ?? {};
    if (id && !projectsBefore.has(id)) removeIfEmpty(parts, id);
  }
  return results;
}

/** Removes a project that only refused files named. This fails if the user has since opened a draft there. */
function removeIfEmpty({ catalog, workspaces, log }: TransferParts, workspaceId: string): void {
  try {
    if (catalog.allIn(workspaceId).length === 0) workspaces.remove(workspaceId);
  } catch (error) {
    log('An import left an empty project', error);
  }
}

/** Groups small files so that they share commits. A large file ends its group, to limit memory use. */
function* groupsOf<File extends ImportFile | Rejected>(files: readonly File[]): Generator<File[]> {
  let group: File[] = [];
  let bytes = 0;
  for (const file of files) {
    group.push(file);
    bytes += 'size' in file ? file.size : 0;
    if (group.length < filesAtOnce && bytes < batchBytes) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  yield group;
}

function refusalOf(file: string, error: unknown): ImportResult {
  if (errorCode(error).startsWith('SQLITE')) {
    const reason = `Holdfast’s database cannot be read or written. ${describeError(error)}`;
    return { file, outcome: 'refused', reason };
  }
  const isConflict = error instanceof Refused && error.reason === 'conflict';
  return { ...rejection(file, error), outcome: isConflict ? 'conflict' : 'refused' };
}

async function importFile(
  parts: TransferParts,
  id: string,
  candidate: ImportFile,
  onProgress: (bytes: number) => void,
): Promise<number[]> {
  const shelf = parts.catalog.find(id)?.shelf;
  if (shelf && shelf !== 'incoming') {
    const holder = shelf === 'deleted' ? 'a recently deleted' : `an ${shelf}`;
    throw new Refused('conflict', `Conflict: ${holder} session with its id already exists.`);
  }
  if (shelf) await parts.eraser.erase(id);

  const { cwd, ...header } = candidate.header;
  const workspaceId = cwd ? parts.workspaces.suggest(cwd).id : standaloneWorkspaceId;
  let damagedLines: number[] = [];
  await parts.assembler.assemble({ ...header, id, workspaceId }, async (append) => {
    damagedLines = await copyContent(parts, candidate, append, onProgress);
  });
  return damagedLines;
}

async function copyContent(
  parts: TransferParts,
  { file, size, fingerprint }: ImportFile,
  append: Append,
  onProgress: (bytes: number) => void,
): Promise<number[]> {
  const reader = new ContentReader(parts);
  const damagedLines = new Set<number>();
  const batch: JournalEntry[] = [];
  let committedBytes = 0;
  let headersToSkip = 1;

  const checkUnchanged = async (): Promise<void> => {
    if (fingerprintOf(await fs.stat(file, { bigint: true })) === fingerprint) return;
    throw new Error('It changed while it was being read.');
  };

  const handle = await fs.open(file);
  try {
    for await (const { number, values, bytesRead } of readLines(handle, size)) {
      for (const value of values.slice(headersToSkip)) {
        const body = await reader.read(value);
        if (body === 'damaged') damagedLines.add(number);
        else if (body) batch.push({ type: 'item', body });
        if (batch.length >= batchEntries) await append(batch.splice(0));
      }
      headersToSkip = 0;
      if (bytesRead - committedBytes < batchBytes) continue;
      committedBytes = bytesRead;
      await append(batch.splice(0));
      onProgress(bytesRead);
      await checkUnchanged();
    }
    await append(batch);
    onProgress(size);
    await checkUnchanged();
  } finally {
    await handle.close();
  }
  return [...damagedLines];
}
