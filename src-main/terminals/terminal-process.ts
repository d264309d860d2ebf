// One program in a terminal, and everything that it starts. They share a process scope of their own, so a
// turn's Stop spares them, while `end`, a quit and a crash end them all, even those that have detached.
import { setTimeout as delay } from 'node:timers/promises';
import { pathRulesOf } from '../base/path-rules';
import { unlessAborted } from '../base/unless-aborted';
import type { Command, Exit, HostFolder, ProcessInfo, TerminalStart } from '../hosts/host';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { PtyClient } from './pty-client';
import { terminalVariables } from './terminal-variables';

/** How long a command gets to shut down after Ctrl+C, and how long an exit may take to be reported. */
const exitTimeoutMs = 3000;
const shownCharacters = 200;

export interface Launch {
  readonly folder: HostFolder;
  /** The name of the folder's session or project. */
  readonly place: string;
  /** `line` describes the command for the user. Without a command, the user's login shell starts. */
  readonly command: { readonly line: string; readonly resolve: () => Promise<Command> } | null;
}

export class TerminalProcess {
  readonly #exit = Promise.withResolvers<Exit>();
  readonly #cancelled = new AbortController();
  #phase: 'preparing' | 'running' | 'exited' = 'preparing';
  #shell: Command | undefined;
  #start: TerminalStart | undefined;

  /** Resolves when the program has exited. Other processes that it started may still run. */
  readonly exited = this.#exit.promise;

  constructor(
    private readonly id: string,
    private readonly launch: Launch,
    private readonly scope: ProcessScope,
    private readonly ptys: PtyClient,
  ) {}

  /** A shell's tab is named after its foreground program. Over SSH that is always ssh, so it is ignored. */
  nameFor(foreground: string | undefined): string | undefined {
    const isKnown = this.#shell && this.launch.folder.host.isLocal && foreground;
    return isKnown ? foreground.replace(/^\S*\//, '').slice(0, shownCharacters) : this.#shellName;
  }

  get isCancelled(): boolean {
    return this.#cancelled.signal.aborted;
  }

  /** Abandons a start that is still waiting, such as for a connection. */
  cancel(): void {
    this.#cancelled.abort();
  }

  /** `prepareScreen` is called at the last moment, because a screen can be lost while this waits. */
  async start(prepareScreen: () => void): Promise<void> {
    const { signal } = this.#cancelled;
    signal.throwIfAborted();
    const preparing = this.#prepare();
    // An abandoned preparation still finishes. If it fails, it has left nothing behind.
    const cleanUp = (): void =>
      void preparing.then(
        (start) => start.cleanUp?.(),
        () => undefined,
      );
    try {
      this.#start = await unlessAborted(preparing, signal);
      this.#phase = 'running';
      prepareScreen();
    } catch (error) {
      cleanUp();
      throw error;
    }
    this.exited.then(cleanUp, cleanUp);
    const heading = this.launch.command?.line ?? null;
    this.ptys.send({ type: 'spawn', id: this.id, program: this.#start.program, heading });
    if (this.launch.folder.host.isLocal) return;
    // After a lost connection, reconnecting ends the remote processes, so the tab must not look
    // alive meanwhile.
    this.scope.lost.addEventListener('abort', () => this.#hangUp(), { signal });
  }

  async noteStarted(pid: number): Promise<void> {
    this.#start?.onStarted(pid);
    // For a remote folder the pid is that of the local ssh, which ends when its tty closes.
    if (this.launch.folder.host.isLocal) await this.scope.track({ pid, exited: this.exited });
  }

  noteExited(exit: Exit): void {
    this.#phase = 'exited';
    this.#exit.resolve(this.scope.lost.aborted ? { ...exit, disconnected: true } : exit);
  }

  /** Ends the processes of a terminal that has broken, and then rejects `exited`. */
  fail(error: unknown): void {
    if (this.#phase === 'preparing') return;
    this.#hangUp();
    this.#phase = 'exited';
    const reject = (): void => this.#exit.reject(error);
    this.scope.reapAll().then(reject, reject);
  }

  async inspect(): Promise<{ programs: string[]; ports: number[] }> {
    const { folder, command } = this.launch;
    const members = this.#phase === 'preparing' ? [] : await this.scope.list();
    const others = members.filter((process) => !this.#isShell(process));
    const pids = new Set(others.map(({ pid }) => pid));
    const roots = others.filter(({ parent }) => !pids.has(parent));
    const lines =
      command && this.#phase === 'running' ? [command.line] : roots.map((root) => root.command);
    return {
      programs: lines.map((line) => line.slice(0, shownCharacters).toWellFormed()),
      ports: pids.size > 0 ? await folder.host.listeningPorts([...pids]) : [],
    };
  }

  /** Like `end`, but presses Ctrl+C first, so that a server can shut down in its own way. */
  async stop(): Promise<ProcessInfo[]> {
    if (this.#phase === 'running' && this.launch.command) {
      await this.scope.list();
      this.ptys.send({ type: 'interrupt', id: this.id });
      await this.#exitOrTimeout();
    }
    return this.end();
  }

  /** Returns the processes that survived. */
  async end(): Promise<ProcessInfo[]> {
    if (this.#phase === 'preparing') return [];
    // List the processes while their parents are alive, because a process with no marker variable
    // can be recognized only by its parent.
    await this.scope.list().finally(() => this.#hangUp());
    const survivors = await this.scope.reapAll();
    await this.#exitOrTimeout();
    this.noteExited({ code: null, signal: 'SIGKILL' });
    return survivors;
  }

  async #prepare(): Promise<TerminalStart> {
    const { folder, command: given } = this.launch;
    const command = await (given?.resolve() ?? folder.host.interactiveShell());
    if (!given) this.#shell = command;
    const env = { ...terminalVariables, ...command.env };
    // A shell reads the folder's own variables, such as direnv's, by itself.
    const options = { unwanted: this.#cancelled.signal, isPlain: !given };
    return folder.host.inTerminal(
      await this.scope.prepare({ ...command, env }, options),
      folder.cwd,
    );
  }

  /** An interactive shell ignores SIGTERM, but saves its history and exits when its terminal hangs up. */
  #hangUp(): void {
    if (this.#phase === 'running') this.ptys.send({ type: 'hang-up', id: this.id });
  }

  async #exitOrTimeout(): Promise<void> {
    if (this.#phase !== 'running') return;
    await Promise.race([
      Promise.allSettled([this.exited]),
      delay(exitTimeoutMs, null, { ref: false }),
    ]);
  }

  get #shellName(): string | undefined {
    const command = this.#shell?.command;
    return command && pathRulesOf(command).basename(command, '.exe');
  }

  /** A shell that has replaced itself with another program, using `exec`, no longer counts. */
  #isShell({ pid, leader, command }: ProcessInfo): boolean {
    const name = this.#shellName;
    if (!name || pid !== (leader ?? pid)) return false;
    return command.includes(name) && command.endsWith(this.#shell?.args.join(' ') ?? '');
  }
}
