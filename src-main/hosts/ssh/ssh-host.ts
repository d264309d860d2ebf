import os from 'node:os';
import { collect } from '../child';
import type { Disk } from '../disk';
import { readLogin } from '../environment/login-shell';
import { CachedLoginEnvironment } from '../environment/cached-login-environment';
import { without, type Environment } from '../environment/variables';
import type {
  Child,
  Command,
  Host,
  Platform,
  PortForward,
  ProcessInfo,
  RunOptions,
  RunOwned,
  RunResult,
  TerminalStart,
} from '../host';
import { parsePorts, portsScript } from '../processes/listening-ports';
import { inShell, loginShell, posixShellOf } from '../shells';
import { localSystem } from '../systems/local-system';
import { Connection } from './connection';
import { RemoteDisk } from './remote-disk';
import { RemoteProcessTable } from './remote-process-table';
import { RemoteSearch } from './remote-search';
import { isInstalledOn, spawnOn, startScriptOn, terminalLineOn } from './remote-spawn';
import { formatAuthority, type SshAddress } from './ssh-address';
import { connectionLost } from './ssh-failure';

interface SshHostOptions {
  readonly args: () => readonly string[];
  readonly environment: () => Promise<Environment>;
  readonly runOwned: RunOwned;
  readonly onState: (state: 'connecting' | 'connected' | 'disconnected') => void;
}

interface Attempt {
  readonly stop: AbortController;
  readonly connection: Promise<Connection>;
}

/** A machine reached through the system's ssh. Each method connects if it has to. */
export class SshHost implements Host {
  readonly id: string;
  readonly isLocal = false;
  readonly ownPid = null;
  readonly disk: Disk = new RemoteDisk(() => this.#connect(), new RemoteSearch(this));
  readonly loginEnvironment: CachedLoginEnvironment = new CachedLoginEnvironment(
    async (folder, report) => {
      const connection = await this.#connect();
      const login = await readLogin((script) => startScriptOn(connection, script), folder, report);
      return login ?? (folder ? this.loginEnvironment.atHome() : {});
    },
    (command) => this.isInstalled(command),
  );
  #platform: Platform | undefined;
  #attempt: Attempt | null = null;
  #cleanUp: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly address: SshAddress,
    private readonly options: SshHostOptions,
  ) {
    this.id = `ssh://${formatAuthority(address)}`;
  }

  async spawn(command: Command, cwd: string): Promise<Child> {
    const connection = await this.#connect();
    return spawnOn(connection, await this.loginEnvironment.atHome(), command, cwd);
  }

  async run(command: Command, cwd: string, options?: RunOptions): Promise<RunResult> {
    return this.#checkConnected(await collect(await this.spawn(command, cwd), options));
  }

  async runOwned(command: Command, cwd: string, options: RunOptions): Promise<RunResult> {
    return this.#checkConnected(await this.options.runOwned({ host: this, cwd }, command, options));
  }

  async shellCommand(line: string): Promise<Command> {
    return inShell((await this.loginEnvironment.atHome()).SHELL || '/bin/sh', line);
  }

  async interactiveShell(): Promise<Command> {
    return loginShell(await this.loginEnvironment.atHome());
  }

  async inTerminal(command: Command, cwd: string): Promise<TerminalStart> {
    const connection = await this.#connect();
    const login = await this.loginEnvironment.atHome();
    const { line, cleanUp } = await terminalLineOn(connection, login, command, cwd);
    const ssh = connection.withTty(line);
    const env = { ...without(ssh.env, (name) => !ssh.env[name]), TERM: command.env?.TERM };
    try {
      const start = await (await localSystem()).inTerminal({ ...ssh, env, cwd: os.homedir() });
      return { ...start, cleanUp };
    } catch (error) {
      cleanUp();
      throw error;
    }
  }

  async platform(): Promise<Platform> {
    return (this.#platform ??= {
      system: (await (await this.#connect()).ask('uname -sm')).trim().replace(' ', ' on '),
      shell: await posixShellOf(this),
    });
  }

  async isInstalled(command: string): Promise<boolean> {
    const connection = await this.#connect();
    return isInstalledOn(connection, await this.loginEnvironment.atHome(), command);
  }

  async processes(): Promise<ProcessInfo[]> {
    return new RemoteProcessTable(await this.#connect()).read();
  }

  async listeningPorts(pids: readonly number[]): Promise<number[]> {
    return parsePorts(await (await this.#connect()).ask(portsScript(pids)));
  }

  async forwardPort(address: string, port: number): Promise<PortForward> {
    return (await this.#connect()).forward(address, port);
  }

  async signal(targets: readonly ProcessInfo[], signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    if (targets.length === 0) return;
    await new RemoteProcessTable(await this.#connect()).signal(targets, signal);
  }

  /** Disconnects without signalling any remote process. A later method call reconnects. */
  async close(): Promise<void> {
    this.#attempt?.stop.abort();
    await this.#cleanUp;
  }

  /** Disconnects unless the host answers in time. Does nothing if there is no connection. */
  closeIfUnresponsive(timeoutMs: number): void {
    if (!this.#attempt) return;
    const { stop, connection } = this.#attempt;
    const timer = setTimeout(() => stop.abort(), timeoutMs);
    const settled = (): void => clearTimeout(timer);
    connection.then((opened) => opened.ask(':')).then(settled, settled);
  }

  /** Output truncated by a lost connection must not be mistaken for complete output. */
  #checkConnected(result: RunResult): RunResult {
    if (result.disconnected) throw connectionLost(this.address);
    return result;
  }

  #connect(): Promise<Connection> {
    if (this.#attempt) return this.#attempt.connection;
    const stop = new AbortController();
    const end = (): void => {
      if (this.#attempt?.stop !== stop) return;
      this.#attempt = null;
      this.loginEnvironment.forget();
      this.options.onState('disconnected');
    };
    stop.signal.addEventListener('abort', end);

    const connection = this.#open(stop.signal, end);
    const closed = connection.then((opened) => opened.closed, end);
    this.#attempt = { stop, connection };
    this.#cleanUp = Promise.all([this.#cleanUp, closed]).then(() => undefined);
    this.options.onState('connecting');
    return connection;
  }

  async #open(stop: AbortSignal, onLost: () => void): Promise<Connection> {
    const { args, environment } = this.options;
    const target = { address: this.address, args, environment: await environment() };
    const connection = await Connection.open(target, stop, onLost);
    if (!stop.aborted) this.options.onState('connected');
    return connection;
  }
}
