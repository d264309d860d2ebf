import { spawn } from 'node:child_process';
import { adoptChild, collect, isolatedPipes } from './child';
import type { TextQuery } from './disk';
import type { RunOptions, RunResult } from './host';

const listedBytes = 64 * 1024 * 1024;
const matchedBytes = 200 * 1024;

const everyFileButGit = ['--path-separator=/', '--hidden', '--no-require-git', '--glob', '!.git'];

export const listArguments = ['--files', '--null', ...everyFileButGit];

export function searchArguments({ pattern, glob, path }: TextQuery): string[] {
  const format = ['--line-number', '--with-filename', '--no-heading', '--color=never'];
  const longLines = ['--max-columns=400', '--max-columns-preview'];
  const filter = glob ? [`--glob=${glob}`] : [];
  return [
    ...format,
    ...longLines,
    ...filter,
    ...everyFileButGit,
    `--regexp=${pattern}`,
    '--',
    path,
  ];
}

type Run = (options: RunOptions) => Promise<RunResult>;

export async function runRipgrep(
  args: string[],
  cwd: string,
  options: RunOptions,
): Promise<RunResult> {
  const { rgPath } = await import('@vscode/ripgrep');
  const program = rgPath.replace(/\bapp\.asar\b/, 'app.asar.unpacked');
  const child = await adoptChild(
    spawn(program, ['--no-config', ...args], { cwd, windowsHide: true, stdio: isolatedPipes() }),
  );
  return collect(child, options);
}

/** The exit code is ignored: one unreadable folder makes ripgrep fail, but the rest of its list is valid. */
export async function readListing(run: Run): Promise<string[]> {
  const { output } = await run({ maxBytes: listedBytes, signal: AbortSignal.timeout(10_000) });
  return String(output).split('\0').slice(0, -1);
}

/** For ripgrep and grep alike, exit code 1 means no match, and 2 an error. */
export async function readMatches(run: Run, signal: AbortSignal): Promise<string[]> {
  const { output, errors, code } = await run({ maxBytes: matchedBytes, signal });
  signal.throwIfAborted();
  if (code === 2 && output.length === 0 && errors !== '') throw new Error(errors.trim());
  return String(output).split(/\r?\n/).slice(0, -1);
}
