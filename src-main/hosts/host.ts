import type { Readable, Writable } from 'node:stream';
import type { Disk } from './disk';
import type { Environment } from './environment/variables';

/** Every process of a runtime inherits this variable, which identifies the process even if it detaches. */
export const markerVariable = 'HOLDFAST_RUNTIME';

/** Claude Code (claude-agent-acp 0.117) puts about 1,500 characters of set-up before each command. */
export const maxCommandLength = 10_000;

export interface ProcessIdentity {
  readonly pid: number;
  /** The start time, in the host's own format. It detects a reused pid. Null if it is unknown. */
  readonly birth: string | null;
}

export interface ProcessInfo extends ProcessIdentity {
  readonly parent: number;
  /** The pid of the process's session leader, on systems that have process sessions. */
  readonly leader: number | null;
  readonly marker: string | null;
  readonly command: string;
}

export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Environment;
  /** Set for a program that belongs to the user, such as their editor. */
  readonly outlivesApp?: boolean;
  readonly excludedEnv?: readonly string[];
}

export interface Exit {
  readonly code: number | null;
  readonly signal: string | null;
  /** The connection to the host was lost, so the process may still be running. */
  readonly disconnected?: boolean;
}

export interface Child {
  readonly pid: number;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves when the process has exited and its output is read, even if its children hold the pipes. */
  readonly exited: Promise<Exit>;
  /** Kills a short-lived child that starts no other processes. Use `reap` for anything else. */
  readonly abandon: (signal?: 'SIGKILL') => void;
}

export interface RunOptions {
  readonly input?: Uint8Array | string;
  /** Ends the program early. The output so far is still returned. */
  readonly signal?: AbortSignal;
  /** The program is ended once it has written more than this. */
  readonly maxBytes?: number;
}

export interface RunResult extends Exit {
  readonly output: Buffer;
  /** The beginning of the program's stderr. */
  readonly errors: string;
  /** True if the program was ended early, so `output` is incomplete. */
  readonly isCut: boolean;
}

/** Runs a program as a process that Holdfast owns. `ProcessLedger.run` is the implementation. */
export type RunOwned = (
  folder: HostFolder,
  command: Command,
  options: RunOptions,
) => Promise<RunResult>;

export class MissingCommandError extends Error {
  constructor(readonly command: string) {
    super(`The command “${command}” was not found.`);
  }
}

export class MissingFolderError extends Error {
  constructor(folder: string) {
    super(`The folder ${folder} is missing. It may have been moved or renamed.`);
  }
}

export const lostConnection = 'The connection was lost.';

export class HostUnreachableError extends Error {}

/** A program on this machine, with its complete environment, to be started in a pseudo-terminal. */
export interface TerminalProgram {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
}

export interface TerminalStart {
  readonly program: TerminalProgram;
  /** Call this as soon as the program has a pid. */
  readonly onStarted: (pid: number) => void;
  /** Call this when the program has ended, or will never start. */
  readonly cleanUp?: () => void;
}

export interface Platform {
  /** The operating system and processor, such as "Linux on x86_64". */
  readonly system: string;
  /** A shell whose syntax models know, which may differ from the user's own shell. */
  readonly shell: { readonly name: string; readonly command: (line: string) => Command };
}

/** The variables that a terminal on a host would have. */
export interface LoginEnvironment {
  /** Why the user's profile could not be read. */
  readonly problem: string | undefined;
  /** Returns how the variables in `cwd` differ from those at home. `run` must run a program in `cwd`. */
  changesIn(cwd: string, run: (command: Command) => Promise<RunResult>): Promise<Environment>;
  takeProblem(cwd: string): string | undefined;
  /** Clears the cache, so that the profile runs again when it is next needed. */
  forget(): void;
}

/** A port on this machine's loopback interface that leads to a port on a remote host. */
export interface PortForward {
  readonly port: number;
  /** Aborts when the connection is lost, which ends the forward. */
  readonly lost: AbortSignal;
  readonly close: () => Promise<void>;
}

export interface Host {
  readonly id: string;
  readonly isLocal: boolean;
  readonly ownPid: number | null;
  readonly disk: Disk;
  readonly loginEnvironment: LoginEnvironment;

  /** Starts a program in a process session of its own. */
  spawn(command: Command, cwd: string): Promise<Child>;
  /** Runs a program and collects its output. The program must not leave background processes. */
  run(command: Command, cwd: string, options?: RunOptions): Promise<RunResult>;
  /** Like `run`, but an abort, a quit or a crash also ends the program's descendants. An abort throws. */
  runOwned(command: Command, cwd: string, options: RunOptions): Promise<RunResult>;
  shellCommand(line: string): Promise<Command>;
  /** The user's login shell, as a terminal starts it. */
  interactiveShell(): Promise<Command>;
  /** Returns the local program that runs `command` on this host when it is given a pseudo-terminal. */
  inTerminal(command: Command, cwd: string): Promise<TerminalStart>;
  platform(): Promise<Platform>;
  isInstalled(command: string): Promise<boolean>;

  /** Lists the running processes, without zombies. */
  processes(): Promise<ProcessInfo[]>;
  /** The TCP ports on which these processes listen, in ascending order. */
  listeningPorts(pids: readonly number[]): Promise<number[]>;
  /** Only a remote host has this method. `address` is a loopback address of that host. */
  forwardPort?(address: string, port: number): Promise<PortForward>;
  /** Signals each target, unless its pid now belongs to another process. */
  signal(targets: readonly ProcessInfo[], signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
}

export interface HostFolder {
  readonly host: Host;
  readonly cwd: string;
  /** Extra variables for the agents and commands that run in this folder. */
  readonly env?: Command['env'];
  /** Ends the git commands that are run through this object. */
  readonly signal?: AbortSignal;
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code ?? 'unknown'}`;
}
