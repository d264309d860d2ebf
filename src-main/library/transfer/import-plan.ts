import type { BigIntStats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { errorCode } from '../../base/error-code';
import { describeError } from '../../database/storage-failure';
import { parseHeader, type Header } from './header';
import { readLines } from './json-lines';
import { largestFile } from './session-file';

const headersAtOnce = 8;

export interface ImportFile {
  readonly file: string;
  readonly header: Header;
  readonly size: number;
  readonly fingerprint: string;
}

export interface Rejected {
  readonly file: string;
  readonly reason: string;
}

export function fingerprintOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs, ctimeNs].join();
}

export async function readHeaders(paths: readonly string[]): Promise<(ImportFile | Rejected)[]> {
  let found: (ImportFile | Rejected)[] = [];
  for (const given of paths) {
    try {
      const read = (file: string): Promise<ImportFile | Rejected> =>
        readHeader(file).catch((error: unknown) => rejection(file, error));
      found = found.concat(await pLimit(headersAtOnce).map(await filesAt(given), read));
    } catch (error) {
      found.push(rejection(given, error));
    }
  }
  return found;
}

/** Returns a function that explains why a file conflicts with the rest of the import, or returns null. */
export function clashes(
  candidates: readonly ImportFile[],
  storedParentOf: (id: string) => string | null,
): (candidate: ImportFile) => string | null {
  const byId = Map.groupBy(candidates, ({ header }) => header.id.toLowerCase());
  const parentOf = (id: string): string | null =>
    byId.get(id)?.[0]?.header.parentId ?? storedParentOf(id);
  /** Ids whose chain of parents is known to have no cycle, so that a long chain is walked only once. */
  const acyclic = new Set<string>();

  return ({ header }) => {
    const id = header.id.toLowerCase();
    const twin = byId.get(id)?.find((other) => other.header.id !== header.id);
    if (twin) return `Its id differs only in case from that of ${path.basename(twin.file)}.`;

    const line = new Set<string>();
    for (let next = header.parentId; next && !acyclic.has(next); next = parentOf(next)) {
      if (next === id) return 'It is part of a cycle of parents.';
      if (line.has(next)) return null;
      line.add(next);
    }
    for (const ancestor of line) acyclic.add(ancestor);
    return null;
  };
}

export function rejection(file: string, error: unknown): Rejected {
  const causes: Record<string, string> = {
    ENOENT: 'It does not exist.',
    EACCES: 'You do not have permission to read it.',
  };
  return { file, reason: causes[errorCode(error)] ?? describeError(error) };
}

async function filesAt(given: string): Promise<string[]> {
  if (!(await fs.stat(given)).isDirectory()) return [given];
  const entries = await fs.readdir(given, { withFileTypes: true });
  // File managers leave these files in any folder.
  const isClutter = /^(\.|(thumbs\.db|desktop\.ini)$)/i;
  const files = entries.filter((entry) => !entry.isDirectory() && !isClutter.test(entry.name));
  return files.map(({ name }) => path.join(given, name)).sort();
}

async function readHeader(file: string): Promise<ImportFile> {
  const stat = await fs.stat(file, { bigint: true });
  if (!stat.isFile()) throw new Error('It is not a regular file.');
  if (stat.size > largestFile) {
    throw new Error('It is larger than 500 MB, the limit for an import.');
  }

  const handle = await fs.open(file);
  try {
    for await (const { values } of readLines(handle, Number(stat.size))) {
      const header = parseHeader(values[0]);
      return { file, header, size: Number(stat.size), fingerprint: fingerprintOf(stat) };
    }
  } finally {
    await handle.close();
  }
  throw new Error('Its header is missing: the file is empty.');
}
