import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';

type Content = Uint8Array | string | AsyncIterable<string>;

/** Writes a private file, and makes its folders. After any crash it is as it was, or whole. */
export async function writeDurably(file: string, content: Content): Promise<void> {
  await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await replaceFile(file, content, { mode: 0o600 });
}

/**
 * Puts a whole, synced file in another's place in one step. It gets the mode and the owner of `like`,
 * and without that the system's defaults.
 */
export async function replaceFile(
  file: string,
  content: Content,
  like?: { readonly mode: number; readonly uid?: number; readonly gid?: number },
  temporary = path.join(path.dirname(file), `.holdfast-${randomUUID()}.tmp`),
): Promise<void> {
  const folder = path.dirname(file);

  try {
    await fs.writeFile(temporary, content, { mode: like ? 0o600 : 0o666, flush: true });
    if (like) {
      // Only root may give a file away. For anyone else it becomes their own, as in an editor.
      await fs.chown(temporary, like.uid ?? -1, like.gid ?? -1).catch(() => undefined);
      await fs.chmod(temporary, like.mode);
    }
    await fs.rename(temporary, file);
  } finally {
    await fs.rm(temporary, { force: true });
  }

  // The rename is durable only once its folder is synced, which Windows does not offer.
  if (process.platform === 'win32') return;
  const handle = await fs.open(folder, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
