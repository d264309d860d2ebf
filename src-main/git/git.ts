import { isWindowsPath } from '../base/path-rules';
import { unlessAborted } from '../base/unless-aborted';
import { describeExit, type HostFolder, type RunResult } from '../hosts/host';
import { redirectingVariables } from './environment';
import { checkedVersion, isAtLeast } from './version';

export class GitError extends Error {}

/** A partial clone lacks a blob, and git was not allowed to fetch it. */
export class NotFetchedError extends GitError {}

export class GitTimeoutError extends Error {}

export interface GitOptions {
  readonly input?: Uint8Array | string;
  readonly env?: Readonly<Record<string, string>>;
  /** Settings in the form `key=value`, which override every config file. */
  readonly config?: readonly string[];
  /** Git is killed once its output passes this size, and the result has `isCut` set. */
  readonly maxBytes?: number;
  /** Returns true for a non-zero exit code that is an expected answer and should not throw. */
  readonly accepts?: (code: number) => boolean;
  /** After this long, git and its child processes are killed. */
  readonly deadlineMs?: number;
  /** Has `update-index` write its objects into one pack, which for thousands of files is several times faster. */
  readonly writesOnePack?: boolean;
  /** Skips the version check, for a command that must work even if git is too old for checkpoints. */
  readonly isForAnyVersion?: boolean;
}

const usualDeadlineMs = 5 * 60_000;
/** For commands that read or write the contents of a whole project. */
export const longDeadlineMs = 60 * 60_000;

/** Without this setting, Git for Windows refuses paths longer than 260 characters. */
const longPaths = 'core.longpaths=true';

/**
 * Runs the system's git. The process is killed at its deadline, when the folder's signal aborts, or when
 * Holdfast exits. Inherited variables cannot point it at another repository, and it takes no optional locks.
 */
export async function git(
  folder: HostFolder,
  args: readonly string[],
  options: GitOptions = {},
): Promise<RunResult> {
  const { host, cwd, signal } = folder;
  const config = [...withoutHooks(cwd), longPaths, ...(options.config ?? [])];
  if (options.isForAnyVersion) return run(folder, args, { ...options, config });
  // All callers share one version check, so one caller's signal must not cancel it.
  const checking = checkedVersion(host, async () =>
    firstLineOf(await run({ host, cwd }, ['version'], {})),
  );
  const version = await (signal ? unlessAborted(checking, signal) : checking);
  // Before 2.36 git has no `core.fsync`, and later versions warn about the older setting.
  const syncs = config.some((setting) => setting.startsWith('core.fsync='));
  const hasFsync = isAtLeast(version, { major: 2, minor: 36 });
  if (syncs && !hasFsync) config.push('core.fsyncObjectFiles=true');
  // Git streams a "big" file into a pack. An older `update-index` may write a pack for each file.
  if (options.writesOnePack && isAtLeast(version, { major: 2, minor: 39 })) {
    config.push('core.bigFileThreshold=1', 'core.fsync=objects,derived-metadata');
  }
  return run(folder, args, { ...options, config });
}

/**
 * Settings that keep git from running the hooks or the file monitor that a repository configures. Git LFS (as
 * of 3.3) installs its hooks into the hooks folder, and on Windows it would create `/dev/null` inside the
 * project. So on Windows the hooks path is below a file, where no folder can be created.
 */
function withoutHooks(cwd: string): string[] {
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
    // Allowing no protocol keeps a partial clone from fetching missing objects every time Holdfast reads it.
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
      'This partial clone has not downloaded an earlier version that this diff needs. To download it, run git diff against that commit in a terminal.',
    );
  }
  const [reason] = result.errors.replace(/^(fatal|error): /, '').split('\n');
  throw new GitError(`git ${args[0]}: ${reason || `it ${describeExit(result)}`}`);
}

/** Splits the NUL-terminated output of a git command that was run with `-z`. */
export function fieldsOf({ output }: RunResult): string[] {
  return String(output).split('\0').slice(0, -1);
}

/** Splits the output of `ls-tree -z` or `ls-files --stage -z` into each path and the columns before it. */
export function entriesIn(result: RunResult): { path: string; columns: string[] }[] {
  return fieldsOf(result).map((record) => {
    const cut = record.indexOf('\t');
    return { path: record.slice(cut + 1), columns: record.slice(0, cut).split(' ') };
  });
}

/** Builds the NUL-terminated input for a git command that is run with `-z`. */
export function asFields(fields: readonly string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}

export function firstLineOf({ output }: RunResult): string {
  return String(output).split('\n', 1)[0] ?? '';
}

/** The variable that lets git read a second objects directory. The quotes allow a colon in the path. */
export function alternateObjectsEnv(objects: string): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
}
