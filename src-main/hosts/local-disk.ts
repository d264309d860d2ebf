import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { replaceFile } from '../base/durable-file';
import { errorCode } from '../base/error-code';
import { ancestorsOf, childOf } from '../base/relative-paths';
import {
  diskRefusals,
  kindAndMode,
  linkMode,
  temporaryBeside,
  type Disk,
  type Entry,
  type Facts,
} from './disk';
import type { Environment } from './login-environment';

/** Enough to keep Node's threads busy, and few enough to leave room for other work in their queue. */
const atOnce = 32;

export class LocalDisk implements Disk {
  constructor(
    private readonly dataFolder: string,
    private readonly environment: () => Promise<Environment>,
  ) {}

  async places(): ReturnType<Disk['places']> {
    const home = (await this.environment()).HOME ?? os.homedir();
    return { home: await fs.realpath(home).catch(() => home), own: this.dataFolder };
  }

  async inspect(folder: string, paths: readonly string[]): Promise<Map<string, Facts>> {
    const found = new Map<string, Facts>();
    const queue = paths.values();
    const work = async (): Promise<void> => {
      for (const path of queue) {
        const facts = await factsOf(resolve(folder, path));
        if (facts) found.set(path, facts);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, work));
    return found;
  }

  async list(folder: string, subfolders: readonly string[]): Promise<string[]> {
    const lists = await pLimit(atOnce).map(subfolders, async (subfolder) =>
      (await fs.readdir(join(folder, subfolder))).map((name) => childOf(subfolder, name)),
    );
    return lists.flat();
  }

  async read(folder: string, path: string, maxBytes: number): Promise<Entry | null> {
    const file = join(folder, path);
    const facts = (await hasWay(folder, path)) && (await factsOf(file));
    if (!facts || facts.kind === 'folder') return null;
    if (facts.kind === 'other' || facts.size > maxBytes) throw new Error(diskRefusals.irregular);
    const bytes = await (facts.kind === 'link' ? fs.readlink(file, 'buffer') : fs.readFile(file));
    return { bytes, mode: facts.mode };
  }

  async put(folder: string, path: string, entry: Entry | null): Promise<void> {
    const [file, temporary] = [join(folder, path), join(folder, temporaryBeside(path))];
    if (!(await hasWay(folder, path))) throw new Error(diskRefusals.noWay);
    const before = await lstat(file);
    if (before?.isDirectory()) throw new Error(diskRefusals.folder);
    if (!entry) return fs.rm(file, { force: true });

    await fs.rm(temporary, { force: true });
    if (entry.mode !== linkMode) {
      const like = { mode: entry.mode, uid: before?.uid, gid: before?.gid };
      return replaceFile(file, entry.bytes, like, temporary);
    }
    await fs.symlink(entry.bytes, temporary);
    await fs.rename(temporary, file);
  }

  async makeFolder(folder: string, path: string, mode?: number): Promise<void> {
    const made = join(folder, path);
    if (!(await hasWay(folder, path)) || (await lstat(made))) return;
    await fs.mkdir(made, { mode });
    if (mode !== undefined) await fs.chmod(made, mode);
  }

  async removeFolder(folder: string, path: string): Promise<void> {
    if (!(await hasWay(folder, path))) return;
    await fs.rmdir(join(folder, path)).catch((error: unknown) => {
      if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'].includes(errorCode(error))) throw error;
    });
  }

  async makeTree(folder: string): Promise<void> {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  }

  removeTree(folder: string): Promise<void> {
    return fs.rm(folder, { recursive: true, force: true });
  }

  async freeBytes(folder: string): Promise<number> {
    const { bavail, bsize } = await fs.statfs(folder);
    return bavail * bsize;
  }
}

async function hasWay(folder: string, path: string): Promise<boolean> {
  for (const ancestor of ancestorsOf(path)) {
    if (!(await lstat(join(folder, ancestor)))?.isDirectory()) return false;
  }
  return true;
}

async function factsOf(file: string): Promise<Facts | null> {
  const stat = await lstat(file);
  if (!stat) return null;
  const { R_OK, X_OK } = fs.constants;
  const needed = stat.isDirectory() ? R_OK | X_OK : R_OK;
  // The mode answers for one's own files, which saves a second call for nearly all.
  const isPlain = stat.uid === process.getuid?.() && ((stat.mode >> 6) & needed) === needed;
  const isReadable =
    isPlain ||
    stat.isSymbolicLink() ||
    (await fs.access(file, needed).then(
      () => true,
      () => false,
    ));
  const times = { modifiedAt: stat.mtimeMs, changedAt: stat.ctimeMs };
  return { ...kindAndMode(stat.mode), size: stat.size, ...times, isReadable };
}

function lstat(file: string): Promise<Stats | null> {
  return fs.lstat(file).catch((error: unknown) => {
    if (['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'].includes(errorCode(error))) return null;
    throw error;
  });
}
