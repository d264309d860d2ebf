import type { Readable, Writable } from 'node:stream';
import type { Disk } from './disk';
import type { Environment } from './environment/variables';

/** The variable by which every process of a runtime can be recognized, however it detached. */
export const markerVariable = 'HOLDFAST_RUNTIME';

export interface ProcessIdentity {
  readonly pid: number;
  /** When it started, in the host's own terms. Null proves nothing. */
  readonly birth: string | null;
}

export interface ProcessInfo extends ProcessIdentity {
  readonly parent: number;
  /** Its process session, where the system has them. */
  readonly leader: number | null;
  readonly marker: string | null;
  readonly command: string;
}

export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Environment;
  /** For a program of the user's own, such as their editor. */
  readonly outlivesApp?: boolean;
  /** The names of variables that it does not inherit. */
  readonly excludedEnv?: readonly string[];
}

export interface Exit {
  readonly code: number | null;
  readonly signal: string | null;
  /** The way to the host broke, so the process may still be running. */
  readonly disconnected?: boolean;
}

export interface Child {
  readonly pid: number;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles when the process has ended and its output is read, even if a child holds the pipes. */
  readonly exited: Promise<Exit>;
  /** Gives up on a short-lived child that starts no others. Anything else is the reaper's to end. */
  readonly abandon: (signal?: 'SIGKILL') => void;
}

export interface RunOptions {
  readonly input?: Uint8Array | string;
  /** Ends the program early. What it wrote until then is still returned. */
  readonly signal?: AbortSignal;
  /** The program is ended once it has written more than this. */
  readonly maxBytes?: number;
}

export interface RunResult extends Exit {
  readonly output: Buffer;
  /** The beginning of what it wrote to stderr. */
  readonly errors: string;
  /** It was ended early, so `output` is only a beginning. */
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

/** The connection to a host could not be made, or broke. The message says what to do. */
export class HostUnreachableError extends Error {}

export interface Platform {
  /** Its operating system and processor, in words. */
  readonly system: string;
  /** One whose syntax a model knows, whatever the user's own is. */
  readonly shell: { readonly name: string; readonly command: (line: string) => Command };
}

/** The variables that a terminal on a host would have. */
export interface LoginEnvironment {
  /** Why the user's profile could not be read. */
  readonly problem: string | undefined;
  /** How they differ in a folder from those that every program gets. `run` runs one there. */
  changesIn(cwd: string, run: (command: Command) => Promise<RunResult>): Promise<Environment>;
  /** What went wrong in a folder, once. */
  takeProblem(cwd: string): string | undefined;
  /** The profile runs again when it is next needed. */
  forget(): void;
}

/** A machine on which work runs. */
export interface Host {
  readonly id: string;
  /** Whether it is the machine that Holdfast runs on. */
  readonly isLocal: boolean;
  /** Holdfast's own process, if it runs on this host. */
  readonly ownPid: number | null;
  readonly disk: Disk;
  readonly loginEnvironment: LoginEnvironment;

  /** Starts a program in a process session of its own. */
  spawn(command: Command, cwd: string): Promise<Child>;
  /** Runs a program that leaves nothing in the background to its end, and collects its output. */
  run(command: Command, cwd: string, options?: RunOptions): Promise<RunResult>;
  /** As `run`, but an abort, a quit or a crash ends the program and all that it started. An abort throws. */
  runOwned(command: Command, cwd: string, options: RunOptions): Promise<RunResult>;
  /** How the user's shell runs a command line. */
  shellCommand(line: string): Promise<Command>;
  platform(): Promise<Platform>;
  isInstalled(command: string): Promise<boolean>;

  /** The living processes. A zombie is dead. */
  processes(): Promise<ProcessInfo[]>;
  /** Signals each process that is still the one described. */
  signal(targets: readonly ProcessInfo[], signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
}

/** A folder, and the host that it lies on. */
export interface HostFolder {
  readonly host: Host;
  readonly cwd: string;
  /** What agents and commands that work there get besides the user's variables. */
  readonly env?: Command['env'];
  /** Ends the git commands that are run through this object. */
  readonly signal?: AbortSignal;
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code ?? 'unknown'}`;
}
