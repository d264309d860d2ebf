import fs from 'node:fs/promises';
import path from 'node:path';
import type { StoredFile } from '#contract/attachment';
import { writeDurably } from '../base/durable-file';

export class BlobStore {
  constructor(private readonly folder: string) {}

  /** The file is complete and synced when this resolves, so a database row may then refer to it. */
  async put(bytes: Uint8Array, mimeType: string): Promise<StoredFile> {
    const digest = await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>);
    const sha256 = Buffer.from(digest).toString('hex');
    await writeDurably(this.pathOf(sha256), bytes);
    return { sha256, size: bytes.length, mimeType };
  }

  pathOf(sha256: string): string {
    if (!/^[0-9a-f]{64}$/.test(sha256)) throw new Error('That is not the name of an attachment.');
    return path.join(this.folder, sha256);
  }

  read(sha256: string): Promise<Buffer> {
    return fs.readFile(this.pathOf(sha256));
  }

  async sweep(inUse: ReadonlySet<string>, cutoff: number): Promise<void> {
    await fs.mkdir(this.folder, { recursive: true, mode: 0o700 });
    for (const name of await fs.readdir(this.folder)) {
      if (inUse.has(name)) continue;
      const file = path.join(this.folder, name);
      if ((await fs.stat(file)).mtimeMs < cutoff) await fs.rm(file, { force: true });
    }
  }
}
