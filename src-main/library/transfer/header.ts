import path from 'node:path';
import { z } from 'zod';
import { formatSshLocation, parseSshLocation } from '../../hosts/ssh/ssh-address';
import { format } from './session-file';

export interface Header {
  /** The id in the file's own letter case. */
  readonly id: string;
  readonly parentId: string | null;
  /** Null for a standalone chat. */
  readonly cwd: string | null;
  readonly title: string;
  readonly createdAt: number;
  readonly updatedAt: number;
}

const id = z.guid();
const time = z.string().transform(Date.parse).pipe(z.number().min(0)).nullable().catch(null);

export function parseHeader(value: unknown): Header {
  if (value === undefined) throw new Error('Its header is incomplete, or is not JSON.');
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Error('Its header is not a JSON object.');
  }
  const header = value as Record<string, unknown>;
  if (header.type !== 'session') {
    throw new Error('Its header is missing: it does not begin with a session record.');
  }
  if (header.format !== format) {
    const isNewer = typeof header.format === 'number' && header.format > format;
    throw new Error(
      isNewer ? 'It has a newer format. Update Holdfast.' : 'Its header names no known format.',
    );
  }

  const own = id.safeParse(header.id).data;
  const parent = id.nullish().safeParse(header.parentId);
  if (!own) throw new Error('Its id is malformed: it has to be a UUID.');
  if (!parent.success) throw new Error('Its parentId is malformed: it has to be a UUID.');
  const parentId = parent.data?.toLowerCase() ?? null;
  if (parentId === own.toLowerCase()) throw new Error('It is its own parent.');

  const createdAt = time.parse(header.createdAt) ?? Date.now();
  return {
    id: own,
    parentId,
    cwd: cwdOf(header),
    createdAt,
    title: typeof header.title === 'string' ? header.title : '',
    updatedAt: time.parse(header.updatedAt) ?? createdAt,
  };
}

function cwdOf({ source, cwd }: Record<string, unknown>): string | null {
  if (source === 'standalone') {
    if (cwd !== undefined) throw new Error('It is a standalone chat, so it must not have a cwd.');
    return null;
  }
  if (source !== 'project') {
    throw new Error('Its source is unknown: it has to be standalone or project.');
  }

  const location = typeof cwd === 'string' && !cwd.includes('\0') ? cwd : '';
  const remote = parseSshLocation(location);
  if (remote) return formatSshLocation(remote.address, remote.path);
  // The file may come from any system, and the Windows check accepts POSIX absolute paths too.
  if (!path.win32.isAbsolute(location)) {
    throw new Error('It is a project session, so it needs an absolute cwd.');
  }
  return location.replace(/(?<=[^:/\\])[/\\]$/, '');
}
