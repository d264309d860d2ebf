import { collect } from '../hosts/child';
import { describeExit, type HostFolder, type RunResult } from '../hosts/host';
import type { ProcessScope } from '../hosts/processes/process-scope';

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
  /** For long work, which a Stop and the app's death have to end. The scope is one for the same folder. */
  readonly within?: { readonly scope: ProcessScope; readonly stopped?: AbortSignal };
}

/** Git reads a repository's configuration, and that can name programs for it to run. */
const runsNothing = ['core.fsmonitor=false', 'core.hooksPath=/dev/null'];

/** Without it, Git for Windows refuses a path of over 260 characters. */
const longPaths = 'core.longpaths=true';

/** Runs the system's git. No inherited variable redirects it, and it takes no lock that it can do without. */
export async function git(
  { host, cwd }: HostFolder,
  args: readonly string[],
  { input, env, config = [], accepts, maxBytes, within }: GitOptions = {},
): Promise<RunResult> {
  const command = {
    command: 'git',
    args: [
      ...[...runsNothing, longPaths, ...config].flatMap((setting) => ['-c', setting]),
      ...args,
    ],
    // A partial clone would otherwise fetch what it lacks, at every look.
    env: { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none', LC_ALL: 'C', ...env },
    shunnedPrefix: 'GIT_',
  };
  const options = { input, maxBytes, signal: within?.stopped };
  const result = within
    ? await collect(
        await within.scope.spawn(command, 'tool', { isPlain: true, unwanted: within.stopped }),
        options,
      )
    : await host.run(command, cwd, options);
  options.signal?.throwIfAborted();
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

/** The variable that lets git also read another folder of objects. In quotes, a colon does not end it. */
export function borrowing(objects: string): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
}
