import type { Environment } from '../environment/variables';
import type {
  Child,
  Command,
  Host,
  Platform,
  ProcessInfo,
  TerminalProgram,
  TerminalStart,
} from '../host';

export interface ProcessTable {
  /** Lists the running processes, or at least all those that Holdfast started. */
  read(): Promise<ProcessInfo[]>;
  /** Checks just before a signal that the pid was not reused. Always true where that check is expensive. */
  isCurrent(process: ProcessInfo): boolean;
}

/** The operating system's own way of starting and listing local processes. */
export interface System {
  readonly table: ProcessTable;
  /** `env` is the complete environment. Rejects with ENOENT if the program or the folder is missing. */
  readonly spawn: (
    command: Command & { readonly env: Environment },
    cwd: string | undefined,
  ) => Promise<Child>;
  readonly isInstalled: (command: string, env: Environment) => Promise<boolean>;
  readonly userShell: (host: Host, env: Environment) => Promise<Platform['shell']['command']>;
  readonly interactiveShell: (host: Host, env: Environment) => Promise<Command>;
  /** Rejects with a `MissingCommandError` if there is no such program. */
  readonly inTerminal: (program: TerminalProgram) => Promise<TerminalStart>;
  readonly listeningPorts: (host: Host, pids: readonly number[]) => Promise<number[]>;
  readonly modelShell: (host: Host) => Promise<Platform['shell']>;
  /** Returns the variables that a new terminal would have, or null if they cannot be read. */
  readonly readLogin: (
    own: Environment,
    folder: string | undefined,
    report: (problem: string) => void,
    timeoutMs?: number,
  ) => Promise<Environment | null>;
}
