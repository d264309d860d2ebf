import fs from 'node:fs/promises';
import path from 'node:path';
import { localHostId } from '#contract/session';
import { errorCode } from '../database/storage-failure';
import { adoptChild, isolatedPipes } from './child';
import {
  MissingCommandError,
  type Child,
  type Command,
  type Host,
  type ProcessInfo,
  type TextQuery,
} from './host';
import type { Environment } from './login-environment';
import { processTable } from './processes/process-table';
import { listArguments, readListing, readMatches, searchArguments, spawnRipgrep } from './ripgrep';

export class LocalHost implements Host {
  readonly id = localHostId;
  readonly ownPid = process.pid;
  readonly #table = processTable(process.platform);
  #environment: Promise<Environment> | undefined;

  constructor(
    private readonly stagingFolder: string,
    private readonly readEnvironment: () => Promise<Environment>,
  ) {}

  environment(): Promise<Environment> {
    return (this.#environment ??= this.readEnvironment());
  }

  async spawn({ command, args, env }: Command, cwd: string): Promise<Child> {
    // On Windows, cross-spawn starts the batch files that npm installs, with arguments intact.
    const { default: spawn } = await import('cross-spawn');
    const child = spawn.spawn(command, args, {
      cwd,
      env: { ...(await this.environment()), PWD: cwd, ...env },
      detached: process.platform !== 'win32',
      windowsHide: true,
      stdio: isolatedPipes(),
    });
    try {
      return await adoptChild(child);
    } catch (error) {
      if (errorCode(error) === 'EACCES') {
        throw new Error(`“${command}” is not an executable file.`, { cause: error });
      }
      throw errorCode(error) === 'ENOENT' ? new MissingCommandError(command) : error;
    }
  }

  shell(line: string): Command {
    return process.platform === 'win32'
      ? { command: 'powershell.exe', args: ['-NoProfile', '-Command', line] }
      : { command: process.env.SHELL ?? '/bin/sh', args: ['-c', '--', line] };
  }

  async isInstalled(command: string): Promise<boolean> {
    const { default: which } = await import('which');
    const { PATH } = await this.environment();
    return (await which(command, { path: PATH, nothrow: true })) !== null;
  }

  processes(): Promise<ProcessInfo[]> {
    return this.#table.read();
  }

  signal(targets: readonly ProcessInfo[], signal: NodeJS.Signals): Promise<void> {
    for (const target of targets) {
      try {
        if (this.#table.isCurrent(target)) process.kill(target.pid, signal);
      } catch (error) {
        // One that is gone needs nothing more; one that is not ours to end shows as a survivor.
        if (!['ESRCH', 'EPERM'].includes(errorCode(error))) throw error;
      }
    }
    return Promise.resolve();
  }

  async kindOf(file: string): Promise<'file' | 'folder' | null> {
    try {
      return (await fs.stat(file)).isDirectory() ? 'folder' : 'file';
    } catch (error) {
      if (isAbsent(error)) return null;
      throw error;
    }
  }

  async contains(folder: string, file: string): Promise<boolean> {
    // Not path.resolve: it would fold "link/.." before the link is followed.
    const whole = path.isAbsolute(file) ? file : folder + path.sep + file;
    const relative = path.relative(await resolveLinks(folder), await resolveLinks(whole));
    return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
  }

  async listFiles(folder: string): Promise<string[]> {
    return readListing(await spawnRipgrep(listArguments, folder));
  }

  async search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]> {
    return readMatches(await spawnRipgrep(searchArguments(query), cwd), signal);
  }

  async readFile(file: string, maxBytes: number): Promise<Buffer | null> {
    if ((await this.kindOf(file)) === null) return null;
    const stat = await fs.stat(file);
    if (!stat.isFile()) throw new Error(`${file} is not a regular file.`);
    if (stat.size > maxBytes) throw new Error(`${file} is larger than ${maxBytes} bytes.`);
    return fs.readFile(file);
  }

  async writeFile(file: string, bytes: Uint8Array): Promise<void> {
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, bytes);
  }

  async stage(localFile: string, key: string, name: string): Promise<string> {
    const staged = path.join(this.stagingFolder, key, name);
    await fs.mkdir(path.dirname(staged), { recursive: true, mode: 0o700 });
    // A copy, so that an agent that edits it leaves the attachment as it was.
    await fs.copyFile(localFile, staged, fs.constants.COPYFILE_FICLONE);
    return staged;
  }

  share(localPath: string): Promise<string> {
    return Promise.resolve(localPath);
  }

  async sweepStaged(keysInUse: ReadonlySet<string>): Promise<void> {
    if (!(await this.kindOf(this.stagingFolder))) return;
    for (const key of await fs.readdir(this.stagingFolder)) {
      if (!keysInUse.has(key)) await fs.rm(path.join(this.stagingFolder, key), { recursive: true });
    }
  }
}

function isAbsent(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes(errorCode(error));
}

/** Where a write to this path would land, even if the path or a link's target is not there yet. */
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
