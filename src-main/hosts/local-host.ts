import { localHostId } from '#contract/session';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { errorCode } from '../base/error-code';
import { adoptChild, collect, isolatedPipes } from './child';
import type { Disk } from './disk';
import {
  MissingCommandError,
  MissingFolderError,
  type Child,
  type Command,
  type Host,
  type Platform,
  type ProcessInfo,
  type RunOptions,
  type RunResult,
  type TextQuery,
} from './host';
import { LocalDisk } from './local-disk';
import * as files from './local-files';
import type { Environment } from './login-environment';
import { posixShellOf } from './platform';
import { processTable } from './processes/process-table';
import { listArguments, readListing, readMatches, runRipgrep, searchArguments } from './ripgrep';

export class LocalHost implements Host {
  readonly id = localHostId;
  readonly ownPid = process.pid;
  readonly kindOf = files.kindOf;
  readonly placeIn = files.placeIn;
  readonly readFile = files.readFile;
  readonly writeFile = files.writeFile;
  readonly remove = files.remove;
  readonly rename = files.rename;
  readonly disk: Disk;
  readonly #stagingFolder: string;
  readonly #table = processTable(process.platform);
  #platform: Platform | undefined;
  #environment: Promise<Environment> | undefined;

  constructor(
    dataFolder: string,
    private readonly readEnvironment: () => Promise<Environment>,
  ) {
    this.disk = new LocalDisk(dataFolder, () => this.environment());
    this.#stagingFolder = path.join(dataFolder, 'attached-files');
  }

  environment(): Promise<Environment> {
    return (this.#environment ??= this.readEnvironment());
  }

  async spawn({ command, args, env, shunnedPrefix }: Command, cwd: string): Promise<Child> {
    // On Windows, cross-spawn starts the batch files that npm installs, with arguments intact.
    const { default: spawn } = await import('cross-spawn');
    const inherited = Object.entries(await this.environment()).filter(
      ([name]) => !shunnedPrefix || !name.startsWith(shunnedPrefix),
    );
    const child = spawn.spawn(command, args, {
      cwd,
      env: { ...Object.fromEntries(inherited), PWD: cwd, ...env },
      detached: process.platform !== 'win32',
      windowsHide: true,
      stdio: isolatedPipes(),
    });
    try {
      return await adoptChild(child);
    } catch (error) {
      // The system gives the same error for a missing folder as for a missing program.
      if (!(await this.kindOf(cwd))) throw new MissingFolderError(cwd);
      if (errorCode(error) === 'EACCES') {
        throw new Error(`“${command}” is not an executable file.`, { cause: error });
      }
      throw errorCode(error) === 'ENOENT' ? new MissingCommandError(command) : error;
    }
  }

  async run(command: Command, cwd: string, options?: RunOptions): Promise<RunResult> {
    return collect(await this.spawn(command, cwd), options);
  }

  shellCommand(line: string): Command {
    return process.platform === 'win32'
      ? { command: 'powershell.exe', args: ['-NoProfile', '-Command', line] }
      : { command: process.env.SHELL ?? '/bin/sh', args: ['-c', '--', line] };
  }

  async platform(): Promise<Platform> {
    const system = `${os.type().replace('Darwin', 'macOS')} on ${os.machine()}`;
    const powerShell = {
      name: 'Windows PowerShell',
      command: (line: string) => this.shellCommand(line),
    };
    return (this.#platform ??= {
      system,
      shell: process.platform === 'win32' ? powerShell : await posixShellOf(this),
    });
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

  listFiles(folder: string): Promise<string[]> {
    return readListing((options) => runRipgrep(listArguments, folder, options));
  }

  search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]> {
    return readMatches((options) => runRipgrep(searchArguments(query), cwd, options), signal);
  }

  async stage(localFile: string, key: string, name: string): Promise<string> {
    const staged = path.join(this.#stagingFolder, key, name);
    await fs.mkdir(path.dirname(staged), { recursive: true, mode: 0o700 });
    // A copy, so that an agent that edits it leaves the attachment as it was.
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
        await fs.rm(path.join(this.#stagingFolder, key), { recursive: true });
      }
    }
  }
}
