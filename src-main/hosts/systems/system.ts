import type { Environment } from '../environment/variables';
import type { Child, Command, Host, Platform, ProcessInfo } from '../host';

export interface ProcessTable {
  /** The living processes, or at least all that Holdfast has started. */
  read(): Promise<ProcessInfo[]>;
  /** A last look before a signal, where the system makes one cheap. */
  isCurrent(process: ProcessInfo): boolean;
}

/** All that differs in how the system that Holdfast runs on starts and shows processes. */
export interface System {
  readonly table: ProcessTable;
  /** `env` is the whole environment. It fails with ENOENT for a missing program or folder. */
  readonly spawn: (
    command: Command & { readonly env: Environment },
    cwd: string | undefined,
  ) => Promise<Child>;
  readonly isInstalled: (command: string, env: Environment) => Promise<boolean>;
  readonly userShell: (host: Host, env: Environment) => Promise<Platform['shell']['command']>;
  readonly modelShell: (host: Host) => Promise<Platform['shell']>;
  /** The variables of a new terminal. Null if they cannot be read. */
  readonly readLogin: (
    own: Environment,
    folder: string | undefined,
    report: (problem: string) => void,
    patienceMs?: number,
  ) => Promise<Environment | null>;
}
