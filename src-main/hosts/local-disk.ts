import { accessSync, lstatSync, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { renamePatiently, replaceFile } from '../base/durable-file';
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
import type { Environment } from './environment/variables';

/** A trip through Node's threads costs several times an `lstat`, so those are made here, a few milliseconds' worth at a time. */
const pathsInSlice = 500;
const foldersAtOnce = 16;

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
    for (const [index, path] of paths.entries()) {
      if (index % pathsInSlice === pathsInSlice - 1) await new Promise(setImmediate);
      const facts = factsOf(resolve(folder, path));
      if (facts) found.set(path, facts);
    }
    return found;
  }

  async list(folder: string, subfolders: readonly string[]): Promise<string[]> {
    const lists = await pLimit(foldersAtOnce).map(subfolders, async (subfolder) =>
      (await fs.readdir(join(folder, subfolder))).map((name) => childOf(subfolder, name)),
    );
    return lists.flat();
  }

  async read(folder: string, path: string, maxBytes: number): Promise<Entry | null> {
    const file = join(folder, path);
    const facts = hasWay(folder, path) && factsOf(file);
    if (!facts || facts.kind === 'folder') return null;
    if (facts.kind === 'other' || facts.size > maxBytes) throw new Error(diskRefusals.irregular);
    const bytes = await (facts.kind === 'link' ? fs.readlink(file, 'buffer') : fs.readFile(file));
    return { bytes, mode: facts.mode };
  }

  async put(folder: string, path: string, entry: Entry | null): Promise<void> {
    const [file, temporary] = [join(folder, path), join(folder, temporaryBeside(path))];
    if (!hasWay(folder, path)) throw new Error(diskRefusals.noWay);
    const before = lstat(file);
    if (before?.isDirectory()) throw new Error(diskRefusals.folder);
    if (!entry) return fs.rm(file, { force: true });

    await fs.rm(temporary, { force: true });
    if (entry.mode !== linkMode) {
      const like = { mode: entry.mode, uid: before?.uid, gid: before?.gid };
      return replaceFile(file, entry.bytes, like, temporary);
    }
    await fs.symlink(entry.bytes, temporary);
    await renamePatiently(temporary, file);
  }

  async makeFolder(folder: string, path: string, mode?: number): Promise<void> {
    const made = join(folder, path);
    if (!hasWay(folder, path) || lstat(made)) return;
    await fs.mkdir(made, { mode });
    if (mode !== undefined) await fs.chmod(made, mode);
  }

  async removeFolder(folder: string, path: string): Promise<void> {
    if (!hasWay(folder, path)) return;
    await fs.rmdir(join(folder, path)).catch((error: unknown) => {
      if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'].includes(errorCode(error))) throw error;
    });
  }

  async makeTree(folder: string): Promise<void> {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  }

  removeTree(folder: string): Promise<void> {
    return fs.rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async copyAlone(from: string, to: string): Promise<void> {
    await this.removeTree(dirname(to));
    await this.makeTree(dirname(to));
    if (lstat(from)) await fs.cp(from, to, { preserveTimestamps: true, dereference: true });
  }

  async copyInto(folder: string, paths: readonly string[], other: string): Promise<void> {
    const options = { verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };
    await pLimit(foldersAtOnce).map(paths, (path) =>
      fs.cp(join(folder, path), join(other, path), options),
    );
  }

  async freeBytes(folder: string): Promise<number> {
    const { bavail, bsize } = await fs.statfs(folder);
    return bavail * bsize;
  }
}

function hasWay(folder: string, path: string): boolean {
  return ancestorsOf(path).every((ancestor) => lstat(join(folder, ancestor))?.isDirectory());
}

function factsOf(file: string): Facts | null {
  const stat = lstat(file);
  if (!stat) return null;
  const { R_OK, X_OK } = fs.constants;
  const needed = stat.isDirectory() ? R_OK | X_OK : R_OK;
  // The mode answers for one's own files, which saves a second call for nearly all.
  const isPlain = stat.uid === process.getuid?.() && ((stat.mode >> 6) & needed) === needed;
  // On Windows, git takes a junction for a folder, and putting a link back needs a privilege.
  const isReadable = stat.isSymbolicLink()
    ? process.platform !== 'win32'
    : isPlain || hasAccess(file, needed);
  const times = { modifiedAt: stat.mtimeMs, changedAt: stat.ctimeMs };
  return { ...kindAndMode(stat.mode), size: stat.size, ...times, isReadable };
}

function hasAccess(file: string, rights: number): boolean {
  try {
    accessSync(file, rights);
    return true;
  } catch {
    return false;
  }
}

function lstat(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (['ENOTDIR', 'ELOOP', 'EACCES'].includes(errorCode(error))) return undefined;
    throw error;
  }
}
