import { lstat as lstatWithCallback, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { renameWithRetries, replaceFile } from '../base/durable-file';
import { errorCode } from '../base/error-code';
import { ancestorsOf, childOf } from '../base/relative-paths';
import {
  diskRefusals,
  kindAndMode,
  linkMode,
  temporaryPathFor,
  type ClockOffset,
  type Disk,
  type Entry,
  type FileInfo,
  type TextQuery,
} from './disk';
import type { Environment } from './environment/variables';
import type { Host } from './host';
import { kindOf, nullIfAbsent, placeIn, readFile, rename, writeFile } from './local-files';
import { swapIfUnchanged } from './local-swap';
import { listArguments, readListing, readMatches, runRipgrep, searchArguments } from './ripgrep';
import { TemporaryFiles } from './temporary-files';

const pathsAtOnce = 256;
const foldersAtOnce = 16;

/** Only the last step of `putIfUnchanged` is synchronous, so a slow disk does not stall the main thread. */
export class LocalDisk implements Disk {
  readonly kindOf = kindOf;
  readonly placeIn = placeIn;
  readonly readFile = readFile;
  readonly rename = rename;
  readonly temporaries: TemporaryFiles;

  constructor(
    private readonly dataFolder: string,
    private readonly environment: () => Promise<Environment>,
    private readonly run: Host['run'],
  ) {
    this.temporaries = new TemporaryFiles(dataFolder);
  }

  writeFile(file: string, bytes: Uint8Array, sessionFolder: string): Promise<void> {
    return writeFile(file, bytes, sessionFolder, this.temporaries);
  }

  async places(): ReturnType<Disk['places']> {
    const home = (await this.environment()).HOME ?? os.homedir();
    return { home: await fs.realpath(home).catch(() => home), own: this.dataFolder };
  }

  async inspect(folder: string, paths: readonly string[]): Promise<Map<string, FileInfo>> {
    const found = new Map<string, FileInfo>();
    for (let start = 0; start < paths.length; start += pathsAtOnce) {
      const slice = paths.slice(start, start + pathsAtOnce);
      const answers = await Promise.all(slice.map((path) => fileInfoOf(resolve(folder, path))));
      for (const [index, path] of slice.entries()) {
        const info = answers[index];
        if (info) found.set(path, info);
      }
    }
    return found;
  }

  async list(folder: string, subfolders: readonly string[]): Promise<string[]> {
    const lists = await pLimit(foldersAtOnce).map(subfolders, async (subfolder) => {
      const listing = fs.readdir(join(folder, subfolder));
      const names = await (subfolder ? listing.catch(nullIfAbsent) : listing);
      return names?.map((name) => childOf(subfolder, name)) ?? [];
    });
    return lists.flat();
  }

  async read(folder: string, path: string, maxBytes: number): Promise<Entry | null> {
    const file = join(folder, path);
    const info = (await hasRealParents(folder, path)) && (await fileInfoOf(file));
    if (!info || info.kind === 'folder') return null;
    if (info.kind === 'other' || info.size > maxBytes) throw new Error(diskRefusals.irregular);
    const reading = info.kind === 'link' ? fs.readlink(file, 'buffer') : fs.readFile(file);
    const bytes = await reading.catch(nullIfAbsent);
    return bytes && { bytes, mode: info.mode };
  }

  async put(folder: string, path: string, entry: Entry | null, syncsLater = false): Promise<void> {
    const [file, temporary] = [join(folder, path), join(folder, temporaryPathFor(path))];
    if (!(await hasRealParents(folder, path))) throw new Error(diskRefusals.noParent);
    const before = await lstat(file);
    if (before?.isDirectory()) throw new Error(diskRefusals.folder);
    if (!entry) return fs.rm(file, { force: true });

    await fs.rm(temporary, { force: true });
    if (entry.mode !== linkMode) {
      const like = { mode: entry.mode, uid: before?.uid, gid: before?.gid };
      // Windows cannot sync a whole file system without privileges, so sync each file.
      const isSynced = !syncsLater || process.platform === 'win32';
      return replaceFile(file, entry.bytes, like, { temporary, isSynced });
    }
    await fs.symlink(entry.bytes, temporary);
    await renameWithRetries(temporary, file);
  }

  async putIfUnchanged(
    folder: string,
    path: string,
    expected: Buffer | null,
    entry: Entry,
  ): Promise<boolean> {
    const [file, temporary] = [join(folder, path), join(folder, temporaryPathFor(path))];
    if (!(await hasRealParents(folder, path))) throw new Error(diskRefusals.noParent);
    const before = await lstat(file);
    if (before?.isDirectory()) throw new Error(diskRefusals.folder);
    await fs.rm(temporary, { force: true });
    let isSwapped = false;
    const like = { mode: entry.mode, uid: before?.uid, gid: before?.gid };
    const moveIntoPlace = async (): Promise<void> => {
      isSwapped = await swapIfUnchanged(temporary, file, expected);
    };
    await this.temporaries.during(temporary, () =>
      replaceFile(file, entry.bytes, like, { temporary, moveIntoPlace }),
    );
    return isSwapped;
  }

  async sync(folder: string): Promise<void> {
    if (process.platform === 'win32') return;
    const args = process.platform === 'linux' ? ['-f', folder] : [];
    await this.run({ command: 'sync', args }, folder);
  }

  async makeFolder(folder: string, path: string, mode?: number): Promise<void> {
    const made = join(folder, path);
    if (!(await hasRealParents(folder, path)) || (await lstat(made))) return;
    await fs.mkdir(made, { mode });
    if (mode !== undefined) await fs.chmod(made, mode);
  }

  async removeFolder(folder: string, path: string): Promise<void> {
    if (!(await hasRealParents(folder, path))) return;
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

  async copyIntoEmptyFolder(from: string, to: string): Promise<void> {
    await this.removeTree(dirname(to));
    await this.makeTree(dirname(to));
    if (await lstat(from)) await fs.cp(from, to, { preserveTimestamps: true, dereference: true });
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

  clockOffset(): Promise<ClockOffset> {
    return Promise.resolve({ aheadMs: 0, errorMs: 0 });
  }

  listFiles(folder: string): Promise<string[]> {
    return readListing((options) => runRipgrep(listArguments, folder, options));
  }

  search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]> {
    return readMatches((options) => runRipgrep(searchArguments(query), cwd, options), signal);
  }

  async stage(localFile: string, key: string, name: string): Promise<string> {
    const staged = join(this.#stagingFolder, key, name);
    await fs.mkdir(dirname(staged), { recursive: true, mode: 0o700 });
    // Copy the file, so that an agent that edits it cannot change the stored attachment.
    await fs.copyFile(localFile, staged, fs.constants.COPYFILE_FICLONE);
    return staged;
  }

  share(localPath: string): Promise<string> {
    return Promise.resolve(localPath);
  }

  async sweepStaged(keysInUse: ReadonlySet<string>): Promise<void> {
    if (!(await this.kindOf(this.#stagingFolder))) return;
    for (const key of await fs.readdir(this.#stagingFolder)) {
      if (!keysInUse.has(key)) {
        await fs.rm(join(this.#stagingFolder, key), { recursive: true });
      }
    }
  }

  get #stagingFolder(): string {
    return join(this.dataFolder, 'attached-files');
  }
}

async function hasRealParents(folder: string, path: string): Promise<boolean> {
  const stats = await Promise.all(ancestorsOf(path).map((one) => lstat(join(folder, one))));
  return stats.every((stat) => stat?.isDirectory());
}

async function fileInfoOf(file: string): Promise<FileInfo | null> {
  const stat = await lstat(file);
  if (!stat) return null;
  const { R_OK, X_OK } = fs.constants;
  const needed = stat.isDirectory() ? R_OK | X_OK : R_OK;
  // For the user's own files the mode bits are enough, which usually saves an `access` call.
  const isOwnerReadable = stat.uid === process.getuid?.() && ((stat.mode >> 6) & needed) === needed;
  // Skip links on Windows: git treats a junction as a folder, and restoring a link needs a privilege.
  const isReadable = stat.isSymbolicLink()
    ? process.platform !== 'win32'
    : isOwnerReadable || (await hasAccess(file, needed));
  const times = { modifiedAt: stat.mtimeMs, changedAt: stat.ctimeMs };
  return { ...kindAndMode(stat.mode), size: stat.size, ...times, isReadable };
}

function hasAccess(file: string, rights: number): Promise<boolean> {
  return fs.access(file, rights).then(
    () => true,
    () => false,
  );
}

/** The callback form costs the main thread half as much as the one in `fs/promises`. */
const lstatOrThrow = promisify(lstatWithCallback);

function lstat(file: string): Promise<Stats | null> {
  return lstatOrThrow(file).catch((error: unknown) =>
    ['ELOOP', 'EACCES'].includes(errorCode(error)) ? null : nullIfAbsent(error),
  );
}
