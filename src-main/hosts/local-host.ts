import { localHostId } from '#contract/session';
import os from 'node:os';
import { errorCode } from '../base/error-code';
import { collect } from './child';
import {
  CachedLoginEnvironment,
  type ReadEnvironment,
} from './environment/cached-login-environment';
import { without, type Environment } from './environment/variables';
import {
  MissingCommandError,
  MissingFolderError,
  type Child,
  type Command,
  type Host,
  type Platform,
  type ProcessInfo,
  type RunOptions,
  type RunOwned,
  type RunResult,
  type TerminalStart,
} from './host';
import { LocalDisk } from './local-disk';
import { localSystem } from './systems/local-system';

export class LocalHost implements Host {
  readonly id = localHostId;
  readonly isLocal = true;
  readonly ownPid = process.pid;
  readonly disk: LocalDisk;
  readonly loginEnvironment: CachedLoginEnvironment;

  constructor(
    dataFolder: string,
    readEnvironment: ReadEnvironment,
    private readonly runAsOwned: RunOwned,
    private readonly system = localSystem,
  ) {
    this.disk = new LocalDisk(dataFolder, () => this.environment(), this.run.bind(this));
    this.loginEnvironment = new CachedLoginEnvironment(readEnvironment, (command) =>
      this.isInstalled(command),
    );
  }

  environment(): Promise<Environment> {
    return this.loginEnvironment.atHome();
  }

  async spawn(given: Command, cwd: string): Promise<Child> {
    const { command } = given;
    const env = await this.#environmentFor(given, cwd);
    try {
      return await (await this.system()).spawn({ ...given, env }, cwd);
    } catch (error) {
      // The system gives the same error for a missing folder as for a missing program.
      if (!(await this.disk.kindOf(cwd))) throw new MissingFolderError(cwd);
      if (errorCode(error) === 'EACCES') {
        throw new Error(`“${command}” is not an executable file.`, { cause: error });
      }
      throw errorCode(error) === 'ENOENT' ? new MissingCommandError(command) : error;
    }
  }

  async run(command: Command, cwd: string, options?: RunOptions): Promise<RunResult> {
    return collect(await this.spawn(command, cwd), options);
  }

  runOwned(command: Command, cwd: string, options: RunOptions): Promise<RunResult> {
    return this.runAsOwned({ host: this, cwd }, command, options);
  }

  async shellCommand(line: string): Promise<Command> {
    return (await (await this.system()).userShell(this, await this.environment()))(line);
  }

  async interactiveShell(): Promise<Command> {
    return (await this.system()).interactiveShell(this, await this.environment());
  }

  async inTerminal(given: Command, cwd: string): Promise<TerminalStart> {
    if (!(await this.disk.kindOf(cwd))) throw new MissingFolderError(cwd);
    const all = await this.#environmentFor(given, cwd);
    const env = without(all, (name) => all[name] === undefined);
    return (await this.system()).inTerminal({ command: given.command, args: given.args, cwd, env });
  }

  async platform(): Promise<Platform> {
    const name = os.type().replace('Darwin', 'macOS').replace('_NT', '');
    return {
      system: `${name} on ${os.machine()}`,
      shell: await (await this.system()).modelShell(this),
    };
  }

  async isInstalled(command: string): Promise<boolean> {
    return (await this.system()).isInstalled(command, await this.environment());
  }

  async processes(): Promise<ProcessInfo[]> {
    return (await this.system()).table.read();
  }

  async listeningPorts(pids: readonly number[]): Promise<number[]> {
    return (await this.system()).listeningPorts(this, pids);
  }

  async signal(targets: readonly ProcessInfo[], signal: NodeJS.Signals): Promise<void> {
    const { table } = await this.system();
    for (const target of targets) {
      try {
        if (table.isCurrent(target)) process.kill(target.pid, signal);
      } catch (error) {
        // Ignore a process that has exited. One that we may not signal is reported later as a survivor.
        if (!['ESRCH', 'EPERM'].includes(errorCode(error))) throw error;
      }
    }
  }

  async #environmentFor({ env, excludedEnv = [] }: Command, cwd: string): Promise<Environment> {
    const inherited = without(await this.environment(), (name) => excludedEnv.includes(name));
    return { ...inherited, PWD: cwd, ...env };
  }
}
