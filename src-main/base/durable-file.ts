import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { errorCode } from './error-code';

type Content = Uint8Array | string | AsyncIterable<string>;

/** Atomically writes a file that only the user can read, creating its parent folders. */
export async function writeDurably(file: string, content: Content): Promise<void> {
  const folder = path.dirname(path.resolve(file));
  // On Windows, mkdir fails for a drive's root even with `recursive`.
  if (folder !== path.dirname(folder)) await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  await replaceFile(file, content, { mode: 0o600 });
}

export function newTemporaryPath(file: string): string {
  return path.join(path.dirname(file), `.holdfast-${randomUUID()}.tmp`);
}

/**
 * Replaces a file atomically, by renaming a temporary file over it. The file gets the mode and owner of
 * `like`, or else the system's defaults. If `isSynced` is false, the caller must sync it.
 */
export async function replaceFile(
  file: string,
  content: Content,
  like?: { readonly mode: number; readonly uid?: number; readonly gid?: number },
  {
    temporary = newTemporaryPath(file),
    isSynced = true,
    moveIntoPlace = (from: string, to: string): Promise<void> | void => renameWithRetries(from, to),
  } = {},
): Promise<void> {
  const folder = path.dirname(file);

  try {
    await fs.writeFile(temporary, content, { mode: like ? 0o600 : 0o666, flush: isSynced });
    if (like) {
      // Only root may change a file's owner. If this fails, the current user owns the file.
      await fs.chown(temporary, like.uid ?? -1, like.gid ?? -1).catch(() => undefined);
      await fs.chmod(temporary, like.mode);
    }
    await moveIntoPlace(temporary, file);
  } catch (error) {
    await fs.rm(temporary, { force: true });
    throw error;
  }

  // A rename is durable only after its folder is synced. Windows cannot sync a folder.
  if (!isSynced || process.platform === 'win32') return;
  const handle = await fs.open(folder, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** On Windows, a virus scanner or an indexer can briefly lock a file that was just written. */
export async function renameWithRetries(from: string, to: string, waitMs = 10): Promise<void> {
  try {
    await fs.rename(from, to);
  } catch (error) {
    const isHeld =
      process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(errorCode(error));
    if (!isHeld || waitMs > 2000) throw error;
    await delay(waitMs);
    await renameWithRetries(from, to, waitMs * 2);
  }
}
