import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { newTemporaryPath, renameWithRetries, replaceFile } from '../base/durable-file';
import { errorCode } from '../base/error-code';
import { MissingFolderError } from './host';
import type { TemporaryFiles } from './temporary-files';

export async function kindOf(file: string): Promise<'file' | 'folder' | null> {
  const stat = await fs.stat(file).catch(nullIfAbsent);
  return stat && (stat.isDirectory() ? 'folder' : 'file');
}

export async function placeIn(folder: string, file: string): Promise<string | null> {
  // path.resolve would collapse "link/.." before the symlink is followed.
  const whole = path.isAbsolute(file) ? file : folder + path.sep + file;
  const [outer, inner] = await Promise.all([resolveLinks(folder), resolveLinks(whole)]);
  return isInside(outer, inner) ? path.relative(outer, inner).replaceAll(path.sep, '/') : null;
}

export async function readFile(file: string, maxBytes: number): Promise<Buffer | null> {
  const stat = await regularFile(file);
  if (stat && stat.size > maxBytes) throw new Error(`${file} is larger than ${maxBytes} bytes.`);
  return stat && fs.readFile(file);
}

export async function writeFile(
  file: string,
  bytes: Uint8Array,
  sessionFolder: string,
  temporaries: TemporaryFiles,
): Promise<void> {
  const [target, root] = await Promise.all([resolveLinks(file), resolveLinks(sessionFolder)]);
  if ((await kindOf(root)) !== 'folder') throw new MissingFolderError(sessionFolder);

  const before = await regularFile(target);
  // A rename would replace even a read-only file, so check for write permission first.
  if (before) await fs.access(target, fs.constants.W_OK);
  else await makeFolders(path.dirname(target), root);
  const temporary = newTemporaryPath(target);
  await temporaries.during(temporary, () =>
    replaceFile(target, bytes, before ?? undefined, { temporary }),
  );
}

export async function rename(from: string, to: string): Promise<void> {
  if ((await kindOf(to)) === 'folder') throw new Error(`${to} is a folder.`);
  await renameWithRetries(from, to);
}

/** Creates one level at a time, so that `root` is never recreated if it is deleted meanwhile. */
async function makeFolders(folder: string, root: string): Promise<void> {
  if (await kindOf(folder)) return;
  if (isInside(folder, root)) throw new MissingFolderError(root);
  await makeFolders(path.dirname(folder), root);
  await fs.mkdir(folder).catch((error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
  });
}

async function regularFile(file: string): Promise<Stats | null> {
  const stat = await fs.stat(file).catch(nullIfAbsent);
  if (stat && !stat.isFile()) throw new Error(`${file} is not a regular file.`);
  return stat;
}

function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

export function nullIfAbsent(error: unknown): null {
  if (isAbsent(error)) return null;
  throw error;
}

function isAbsent(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes(errorCode(error));
}

/** Like `realpath`, but also works when the path or a symlink's target does not exist yet. */
async function resolveLinks(file: string): Promise<string> {
  try {
    return await fs.realpath(file);
  } catch (error) {
    if (!isAbsent(error) || path.dirname(file) === file) throw error;
  }
  const parent = await resolveLinks(path.dirname(file));
  const resolved = path.join(parent, path.basename(file));
  const link = await fs.lstat(resolved).catch(() => null);
  if (!link?.isSymbolicLink()) return resolved;
  return resolveLinks(path.resolve(parent, await fs.readlink(resolved)));
}
