import { isWindowsPath } from '../base/path-rules';
import { unlessAborted } from '../base/unless-aborted';
import { describeExit, type HostFolder, type RunResult } from '../hosts/host';
import { redirectingVariables } from './environment';
import { checkedVersion } from './version';

export class GitError extends Error {}

/** A partial clone lacks a content, and git was not allowed to fetch it. */
export class NotFetchedError extends GitError {}

export class GitTimeoutError extends Error {}

export interface GitOptions {
  readonly input?: Uint8Array | string;
  readonly env?: Readonly<Record<string, string>>;
  /** Settings that hold over any configuration, each as `key=value`. */
  readonly config?: readonly string[];
  /** Past this much output git is ended, and the result says that it is cut. */
  readonly maxBytes?: number;
  /** Whether an exit code other than 0 is an answer, and no failure. */
  readonly accepts?: (code: number) => boolean;
  /** After this long, git and all that it started are ended. */
  readonly deadlineMs?: number;
  /** The command works on any version of git, and is needed even where git is too old for the rest. */
  readonly isForAnyVersion?: boolean;
}

const usualDeadlineMs = 5 * 60_000;
/** For commands that read or write the contents of a whole project. */
export const longDeadlineMs = 60 * 60_000;

/** Without it, Git for Windows refuses a path of over 260 characters. */
const longPaths = 'core.longpaths=true';

/**
 * Runs the system's git as an owned process, which ends at its deadline, at the folder's signal, and
 * with Holdfast. No inherited variable redirects git, and it takes no lock that it can do without.
 */
export async function git(
  folder: HostFolder,
  args: readonly string[],
  options: GitOptions = {},
): Promise<RunResult> {
  const { host, cwd, signal } = folder;
  const config = [...runsNothing(cwd), longPaths, ...(options.config ?? [])];
  if (options.isForAnyVersion) return run(folder, args, { ...options, config });
  // All callers share this one run, so no caller's signal may end it.
  const checking = checkedVersion(host, async () =>
    firstLineOf(await run({ host, cwd }, ['version'], {})),
  );
  const version = await (signal ? unlessAborted(checking, signal) : checking);
  // Before 2.36 git has no `core.fsync`, and later versions warn about the older setting.
  const syncs = config.some((setting) => setting.startsWith('core.fsync='));
  if (syncs && !version.isAtLeast(2, 36)) config.push('core.fsyncObjectFiles=true');
  return run(folder, args, { ...options, config });
}

/**
 * A repository's configuration can name programs for git to run. Git LFS writes its hooks into the hooks
 * folder, and on Windows takes `/dev/null` for a relative path, so there the path leads through a file.
 */
function runsNothing(cwd: string): string[] {
  const noFolder = isWindowsPath(cwd) ? `${process.execPath}\\hooks` : '/dev/null';
  return ['core.fsmonitor=false', `core.hooksPath=${noFolder}`];
}

async function run(
  { host, cwd, signal }: HostFolder,
  args: readonly string[],
  { input, env, config = [], accepts, maxBytes, deadlineMs = usualDeadlineMs }: GitOptions,
): Promise<RunResult> {
  const command = {
    command: 'git',
    args: [...config.flatMap((setting) => ['-c', setting]), ...args],
    // A partial clone would otherwise fetch what it lacks, at every look.
    env: { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none', LC_ALL: 'C', ...env },
    excludedEnv: redirectingVariables,
  };
  const overdue = new AbortController();
  const timer = setTimeout(() => {
    overdue.abort(new GitTimeoutError(`git ${args[0]} did not finish in time, and was ended.`));
  }, deadlineMs);
  const unwanted = signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal;
  const result = await host
    .runOwned(command, cwd, { input, maxBytes, signal: unwanted })
    .finally(() => clearTimeout(timer));

  const { code, isCut } = result;
  if (code === 0 || isCut || (code !== null && accepts?.(code))) return result;
  if (!env?.GIT_ALLOW_PROTOCOL && /transport '.*' not allowed/.test(result.errors)) {
    throw new NotFetchedError(
      'This is a partial clone, and it lacks an earlier version that is needed here. Holdfast fetches nothing to show a diff. Run git diff against that commit in a terminal, and git fetches it.',
    );
  }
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
