import { describeExit, type HostFolder, type RunResult } from '../hosts/host';

export class GitError extends Error {}

export interface GitOptions {
  readonly input?: Uint8Array | string;
  readonly env?: Readonly<Record<string, string>>;
  /** Settings that hold over any configuration, each as `key=value`. */
  readonly config?: readonly string[];
  /** Past this much output git is ended, and the result says that it is cut. */
  readonly maxBytes?: number;
  /** Whether an exit code other than 0 is an answer, and no failure. */
  readonly accepts?: (code: number) => boolean;
}

/** Git reads a repository's configuration, and that can name programs for it to run. */
const runsNothing = ['core.fsmonitor=false', 'core.hooksPath=/dev/null'];

/** Runs the system's git. No inherited variable redirects it, and it takes no lock that it can do without. */
export async function git(
  { host, cwd }: HostFolder,
  args: readonly string[],
  { input, env, config = [], accepts, maxBytes }: GitOptions = {},
): Promise<RunResult> {
  const command = {
    command: 'git',
    args: [...[...runsNothing, ...config].flatMap((setting) => ['-c', setting]), ...args],
    // A partial clone would otherwise fetch what it lacks, at every look.
    env: { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none', LC_ALL: 'C', ...env },
    shunnedPrefix: 'GIT_',
  };
  const result = await host.run(command, cwd, { input, maxBytes });
  const { code, isCut } = result;
  if (code === 0 || isCut || (code !== null && accepts?.(code))) return result;
  const [reason] = result.errors.replace(/^(fatal|error): /, '').split('\n');
  throw new GitError(`git ${args[0]}: ${reason || `it ${describeExit(result)}`}`);
}

/** Reads the output of a command that was given `-z`. */
export function fieldsOf({ output }: RunResult): string[] {
  return String(output).split('\0').slice(0, -1);
}

/** Writes the input of a command that is given `-z`. */
export function asFields(fields: readonly string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}

export function firstLineOf({ output }: RunResult): string {
  return String(output).split('\n', 1)[0] ?? '';
}
