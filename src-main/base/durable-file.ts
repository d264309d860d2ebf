import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { errorCode } from './error-code';

type Content = Uint8Array | string | AsyncIterable<string>;

/** Writes a private file, and makes its folders. After any crash it is as it was, or whole. */
export async function writeDurably(file: string, content: Content): Promise<void> {
  const folder = path.dirname(path.resolve(file));
  // Windows refuses to make a drive's root, though it is there.
  if (folder !== path.dirname(folder)) await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  await replaceFile(file, content, { mode: 0o600 });
}

/**
 * Puts a whole, synced file in another's place in one step. It gets the mode and the owner of `like`,
 * and without that the system's defaults. With `isSynced` off, making it durable is up to the caller.
 */
export async function replaceFile(
  file: string,
  content: Content,
  like?: { readonly mode: number; readonly uid?: number; readonly gid?: number },
  {
    temporary = path.join(path.dirname(file), `.holdfast-${randomUUID()}.tmp`),
    isSynced = true,
  } = {},
): Promise<void> {
  const folder = path.dirname(file);

  try {
    await fs.writeFile(temporary, content, { mode: like ? 0o600 : 0o666, flush: isSynced });
    if (like) {
      // Only root may give a file away. For anyone else it becomes their own, as in an editor.
      await fs.chown(temporary, like.uid ?? -1, like.gid ?? -1).catch(() => undefined);
      await fs.chmod(temporary, like.mode);
    }
    await renamePatiently(temporary, file);
  } catch (error) {
    await fs.rm(temporary, { force: true });
    throw error;
  }

  // The rename is durable only once its folder is synced, which Windows does not offer.
  if (!isSynced || process.platform === 'win32') return;
  const handle = await fs.open(folder, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** On Windows, a virus scanner or an indexer holds a file for a moment after it was written. */
export async function renamePatiently(from: string, to: string, waitMs = 10): Promise<void> {
  try {
    await fs.rename(from, to);
  } catch (error) {
    const isHeld =
      process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(errorCode(error));
    if (!isHeld || waitMs > 2000) throw error;
    await delay(waitMs);
    await renamePatiently(from, to, waitMs * 2);
  }
}
