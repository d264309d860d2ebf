import { posix } from 'node:path';
import type { TextQuery } from '../disk';
import { MissingCommandError, type Command, type Host } from '../host';
import { listArguments, readListing, readMatches, searchArguments } from '../ripgrep';

const longestLine = 600;

/** `git check-ignore` exits with 1 only inside a repository, in a folder that is not ignored. */
const listScript = String.raw`
  git check-ignore -q . 2>/dev/null
  [ $? -eq 1 ] || exec find . -name .git -prune -o -type f -print0
  git ls-files -z --cached --others --exclude-standard | xargs -0 sh -c '
    for file; do [ -f "./$file" ] && [ ! -L "./$file" ] && printf "%s\0" "$file"; done' sh`;

/** Prefers Perl syntax, the closest to ripgrep's. xargs hides grep's exit code, so test the pattern first. */
const grepScript = `
  if echo a | grep -qP a 2>/dev/null; then syntax=-P; else syntax=-E; shift; fi
  echo | grep $syntax -q -e "$1"
  [ $? -le 1 ] || exit 2
  xargs -0 grep $syntax -nIs -e "$1" -- /dev/null`;

export class RemoteSearch {
  constructor(private readonly host: Pick<Host, 'run' | 'disk'>) {}

  list(folder: string): Promise<string[]> {
    return readListing((options) => this.host.run(ripgrep(listArguments), folder, options)).catch(
      withoutRipgrep(() => this.#listPlainly(folder)),
    );
  }

  async search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]> {
    signal.throwIfAborted();
    const command = ripgrep(searchArguments(query));
    return readMatches((options) => this.host.run(command, cwd, options), signal).catch(
      withoutRipgrep(() => this.#grep(cwd, query, signal)),
    );
  }

  async #grep(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]> {
    const files = await this.#filesToSearch(cwd, query);
    signal.throwIfAborted();
    const grep = script(grepScript, query.pattern, withPosixDigits(query.pattern));
    const input = files.map((file) => `${file === '-' ? './-' : file}\0`).join('');
    const lines = await readMatches(
      (options) => this.host.run(grep, cwd, { ...options, input }),
      signal,
    );
    return lines.map((line) => line.slice(0, longestLine));
  }

  async #filesToSearch(cwd: string, { path, glob }: TextQuery): Promise<string[]> {
    const whole = posix.isAbsolute(path) ? path : `${cwd}/${path}`;
    const kind = await this.host.disk.kindOf(whole);
    if (kind === null) throw new Error(`${path}: No such file or directory`);
    if (kind === 'file') return [path];

    const prefix = path.endsWith('/') ? path : `${path}/`;
    const files = (await this.#listPlainly(whole)).map((file) => prefix + file);
    const fromCwd = (file: string): string => posix.relative(cwd, posix.resolve(cwd, file));
    return glob ? files.filter((file) => matchesGlob(fromCwd(file), glob)) : files;
  }

  async #listPlainly(folder: string): Promise<string[]> {
    const files = await readListing((options) =>
      this.host.run(script(listScript), folder, options),
    );
    return [...new Set(files.map((file) => file.replace(/^\.\//, '')))];
  }
}

function ripgrep(args: readonly string[]): Command {
  return { command: 'rg', args: ['--no-config', ...args] };
}

function withoutRipgrep(fallBack: () => Promise<string[]>) {
  return (error: unknown): Promise<string[]> => {
    if (error instanceof MissingCommandError) return fallBack();
    throw error;
  };
}

function script(text: string, ...args: string[]): Command {
  return { command: '/bin/sh', args: ['-c', text, 'sh', ...args] };
}

/** Without -P, grep reads "\d" as the letter d and silently misses digits. */
function withPosixDigits(pattern: string): string {
  const escapeOrBrackets = /\\.|\[(?:\\.|[^\\\]])*\]/g;
  return pattern.replace(escapeOrBrackets, (part) => {
    const digits = part.startsWith('[') ? '0-9' : '[0-9]';
    return part.replace(/\\./g, (escape) => (escape === '\\d' ? digits : escape));
  });
}

/** Follows ripgrep's rules: "!" negates, a glob with no slash matches at any depth, and "*" matches a dot. */
function matchesGlob(file: string, glob: string): boolean {
  if (glob.startsWith('!')) {
    const excluded = glob.slice(1).replace(/\/$/, '');
    const names = file.split('/');
    return !names.some((_, at) => matchesGlob(names.slice(0, at + 1).join('/'), excluded));
  }
  const withoutDots = (text: string): string => text.replaceAll('.', '\x01');
  const anchored = glob.includes('/') ? glob.replace(/^\//, '') : `**/${glob}`;
  return posix.matchesGlob(withoutDots(file), withoutDots(anchored));
}
