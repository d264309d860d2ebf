import { spawn } from 'node:child_process';
import { adoptChild, isolatedPipes } from './child';
import type { Child, TextQuery } from './host';

const listedBytes = 64 * 1024 * 1024;
const matchedBytes = 200 * 1024;

const everyFileButGit = ['--hidden', '--no-require-git', '--glob', '!.git'];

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

/** Starts the ripgrep that ships with the app. */
export async function spawnRipgrep(args: string[], cwd: string): Promise<Child> {
  const { rgPath } = await import('@vscode/ripgrep');
  const program = rgPath.replace(/\bapp\.asar\b/, 'app.asar.unpacked');
  return adoptChild(
    spawn(program, ['--no-config', ...args], { cwd, windowsHide: true, stdio: isolatedPipes() }),
  );
}

/** ripgrep also fails for one unreadable folder, and what it listed besides is good. */
export async function readListing(child: Child): Promise<string[]> {
  const { output } = await readBounded(child, listedBytes, AbortSignal.timeout(10_000));
  return output.split('\0').slice(0, -1);
}

/** For ripgrep and grep alike, exit code 1 means no match, and 2 an error. */
export async function readMatches(child: Child, signal: AbortSignal): Promise<string[]> {
  const { output, errors, code } = await readBounded(child, matchedBytes, signal);
  signal.throwIfAborted();
  if (code === 2 && output === '' && errors !== '') throw new Error(errors.trim());
  return output.split(/\r?\n/).slice(0, -1);
}

async function readBounded(child: Child, limit: number, signal: AbortSignal) {
  const chunks: Buffer[] = [];
  let size = 0;
  let errors = '';
  signal.addEventListener('abort', child.abandon);
  if (signal.aborted) child.abandon();
  child.stdin.end();
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (errors = (errors + text).slice(0, 2000)));
  child.stdout.on('data', (chunk: Buffer) => {
    if (size > limit) return child.abandon();
    chunks.push(chunk);
    size += chunk.length;
  });

  const { code } = await child.exited;
  signal.removeEventListener('abort', child.abandon);
  return { output: Buffer.concat(chunks).toString(), errors, code };
}
