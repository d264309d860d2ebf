import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { basename } from 'node:path';
import { ancestorsOf, nameOf, parentOf } from '../../base/relative-paths';
import {
  diskRefusals,
  kindAndMode,
  linkMode,
  temporaryPathFor,
  type ClockOffset,
  type Disk,
  type Entry,
  type FileInfo,
  type TextQuery,
} from '../disk';
import { quoted } from '../shell-quote';
import type { Connection } from './connection';
import { outputOf, pathOperand, receive, refusal, quotedPath } from './file-scripts';
import { filesToCopy } from './local-tree';
import { kindOn, placeOn, readFileOn, renameOn, stageOn, writeFileOn } from './remote-files';
import type { RemoteSearch } from './remote-search';

/**
 * Prints a record for each path, and a second record if the path is unreadable. Records start with `//`,
 * which no path contains. The three `stat` calls are for GNU, BusyBox (whole seconds only) and BSD.
 */
const describePaths = `
  if stat --version >/dev/null 2>&1; then LC_ALL=C stat -c '//0x%f %s %.3Y %.3Z %n' -- "$@"
  elif stat -c %s / >/dev/null 2>&1; then stat -c '//0x%f %s %Y %Z %n' -- "$@"
  else stat -f '//0x%Xp %z %Fm %Fc %N' -- "$@"; fi 2>/dev/null
  for path; do
    [ -L "$path" ] || [ ! -e "$path" ] || { [ -r "$path" ] && { [ ! -d "$path" ] || [ -x "$path" ]; }; } ||
      printf '//unreadable 0 0 0 %s\\n' "$path"
  done`;

const listFolders = `for folder; do
    for path in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
      if [ -e "$path" ] || [ -L "$path" ]; then printf '%s\\0' "\${path#./}"; fi
    done
  done`;

const modeOf = `mode_of() { stat -c %f -- "$1" 2>/dev/null || stat -f %Xp -- "$1"; }`;

export class RemoteDisk implements Disk {
  #home: string | undefined;

  constructor(
    private readonly connect: () => Promise<Connection>,
    private readonly finder: RemoteSearch,
  ) {}

  async places(): ReturnType<Disk['places']> {
    const home = (this.#home ??= String(await this.#run('cd -P "$HOME" && printf %s "$PWD"')));
    return { home, own: `${home}/.cache/holdfast` };
  }

  async kindOf(path: string): Promise<'file' | 'folder' | null> {
    return kindOn(await this.connect(), path);
  }

  async placeIn(folder: string, path: string): Promise<string | null> {
    return placeOn(await this.connect(), folder, path);
  }

  listFiles(folder: string): Promise<string[]> {
    return this.finder.list(folder);
  }

  search(cwd: string, query: TextQuery, signal: AbortSignal): Promise<string[]> {
    return this.finder.search(cwd, query, signal);
  }

  async readFile(path: string, maxBytes: number): Promise<Buffer | null> {
    return readFileOn(await this.connect(), path, maxBytes);
  }

  async writeFile(path: string, bytes: Uint8Array, sessionFolder: string): Promise<void> {
    await writeFileOn(await this.connect(), path, bytes, sessionFolder);
  }

  async rename(from: string, to: string): Promise<void> {
    await renameOn(await this.connect(), from, to);
  }

  async stage(localFile: string, key: string, name: string): Promise<string> {
    const bytes = await fs.readFile(localFile);
    return stageOn(await this.connect(), `${key}/${name}`, bytes);
  }

  async share(localPath: string): Promise<string> {
    const key = randomUUID();
    // Use one connection for all the files, so that a disconnect ends the copy instead of reconnecting.
    const [files, connection] = await Promise.all([filesToCopy(localPath), this.connect()]);
    let root = '';
    for (const { file, name } of files) {
      const staged = await stageOn(connection, `${key}/${name}`, await fs.readFile(file));
      root = staged.slice(0, -name.length) + basename(localPath);
    }
    return root;
  }

  async inspect(folder: string, paths: readonly string[]): Promise<Map<string, FileInfo>> {
    const found = new Map<string, FileInfo>();
    const output = await this.#forEach(folder, paths, describePaths);
    for (const record of `\n${output.slice(0, -1)}`.split('\n//').slice(1)) {
      const [mode = '', size, modified, changed, ...name] = record.split(' ');
      const path = name.join(' ').replace(/^\.\//, '');
      const known = found.get(path);
      if (mode !== 'unreadable') {
        const times = { modifiedAt: Number(modified) * 1000, changedAt: Number(changed) * 1000 };
        found.set(path, {
          ...kindAndMode(Number(mode)),
          size: Number(size),
          ...times,
          isReadable: true,
        });
      } else if (known) {
        found.set(path, { ...known, isReadable: false });
      }
    }
    return found;
  }

  async list(folder: string, subfolders: readonly string[]): Promise<string[]> {
    return (await this.#forEach(folder, subfolders, listFolders)).split('\0').slice(0, -1);
  }

  async read(folder: string, path: string, maxBytes: number): Promise<Entry | null> {
    const output = await this.#run(`${modeOf}
      ${enterParent(folder, path, 'exit 0')}
      if [ -L "$file" ]; then mode_of "$file" && readlink -n "$file"; exit; fi
      [ -e "$file" ] && [ ! -d "$file" ] || exit 0
      [ -f "$file" ] && [ $(wc -c <"$file") -le ${maxBytes} ] || ${refusal(diskRefusals.irregular)}
      mode_of "$file" && cat "$file"`);
    const cut = output.indexOf('\n');
    if (cut < 0) return null;
    const { mode } = kindAndMode(parseInt(String(output.subarray(0, cut)), 16));
    return { mode, bytes: output.subarray(cut + 1) };
  }

  async put(folder: string, path: string, entry: Entry | null, syncsLater = false): Promise<void> {
    const start = `${enterParent(folder, path, refusal(diskRefusals.noParent))}
      [ -L "$file" ] || [ ! -d "$file" ] || ${refusal(diskRefusals.folder)}`;
    if (!entry) return void (await this.#run(`${start}\nrm -f "$file"`));

    const sync = syncsLater ? ':' : '{ sync "$received" 2>/dev/null || :; }';
    const finish =
      entry.mode === linkMode
        ? 'target=$(cat "$received" && echo .) && rm "$received" && ln -s -- "${target%.}" "$received"'
        : `chmod ${entry.mode.toString(8)} "$received" && ${sync}`;
    // If the target is a symlink to a folder, a plain mv would move the file into that folder.
    const script = `${start}
      received=./${nameOf(temporaryPathFor(path))}
      trap 'rm -f "$received"' EXIT
      rm -f "$received"; umask 077
      ${receive(entry.bytes)}
      ${finish} || exit
      if [ -d "$file" ]; then mv -fT "$received" "$file" 2>/dev/null || mv -fh "$received" "$file"
      else mv -f "$received" "$file"; fi`;
    await this.#run(script, entry.bytes);
  }

  /** Follows `swapIfUnchanged`, but waits for no late write. The expected content comes first on stdin. */
  async putIfUnchanged(
    folder: string,
    path: string,
    expected: Buffer | null,
    entry: Entry,
  ): Promise<boolean> {
    const input = Buffer.concat([expected ?? Buffer.of(), entry.bytes]);
    const size = expected?.length ?? 0;
    const hasExpected = (name: string): string =>
      `[ -f "${name}" ] && dd if="$received" bs=${size || 1} count=${Math.min(size, 1)} 2>/dev/null | cmp -s - "${name}"`;
    const swap = expected
      ? `ln "$file" "$old" 2>/dev/null
        ${hasExpected('$file')} && { [ ! -e "$old" ] || [ "$old" -ef "$file" ]; } || exit 0
        mv -f "$new" "$file" || exit
        [ ! -e "$old" ] || { ${hasExpected('$old')}; } || { mv -f "$old" "$file"; exit; }`
      : `[ ! -e "$file" ] && [ ! -L "$file" ] || exit 0
        mv -f "$new" "$file" || exit`;
    const script = `${enterParent(folder, path, refusal(diskRefusals.noParent))}
      [ ! -d "$file" ] || ${refusal(diskRefusals.folder)}
      new=./${nameOf(temporaryPathFor(path))}; old=$new.old; received=$(mktemp) || exit
      trap 'rm -f "$received" "$new" "$old"' EXIT
      rm -f "$new" "$old"; umask 077
      ${receive(input)}
      tail -c +${size + 1} "$received" >"$new" && chmod ${entry.mode.toString(8)} "$new" || exit
      sync "$new" 2>/dev/null
      ${swap}
      printf swapped`;
    return String(await this.#run(script, input)) === 'swapped';
  }

  async sync(folder: string): Promise<void> {
    await this.#run(`sync -f ${quotedPath(folder)} 2>/dev/null || sync`);
  }

  async makeFolder(folder: string, path: string, mode?: number): Promise<void> {
    const flags = mode === undefined ? '' : `-m ${mode.toString(8)}`;
    await this.#run(`${enterParent(folder, path, 'exit 0')}
      [ -e "$file" ] || [ -L "$file" ] || mkdir ${flags} "$file"`);
  }

  async removeFolder(folder: string, path: string): Promise<void> {
    await this.#run(`${enterParent(folder, path, 'exit 0')}\nrmdir "$file" 2>/dev/null || :`);
  }

  async makeTree(folder: string): Promise<void> {
    await this.#run(`umask 077; mkdir -p ${quotedPath(folder)}`);
  }

  async removeTree(folder: string): Promise<void> {
    await this.#run(`rm -rf ${quotedPath(folder)}`);
  }

  async copyIntoEmptyFolder(from: string, to: string): Promise<void> {
    const folder = quotedPath(parentOf(to));
    await this.#run(`umask 077; rm -rf ${folder} && mkdir -p ${folder} || exit
      [ ! -e ${quotedPath(from)} ] || cp -p ${quotedPath(from)} ${quotedPath(to)}`);
  }

  async copyInto(folder: string, paths: readonly string[], other: string): Promise<void> {
    const script = `for path; do
      to=${quotedPath(other)}/$path
      mkdir -p "\${to%/*}" && rm -f "$to" && cp -Pp "$path" "$to" || exit 255
    done`;
    await this.#forEach(folder, paths, script);
  }

  async freeBytes(folder: string): Promise<number> {
    const table = await (await this.connect()).ask(`df -Pk ${quotedPath(folder)}`);
    return Number(/(\d+)\s+\d+%\s/.exec(table)?.[1] ?? Infinity) * 1024;
  }

  async clockOffset(): Promise<ClockOffset> {
    const connection = await this.connect();
    const askedAt = Date.now();
    const [seconds = '', fraction = ''] = (await connection.ask('date +%s.%N')).trim().split('.');
    const halfTripMs = (Date.now() - askedAt) / 2;
    // Some versions of `date` lack `%N`. The time is then taken as the middle of the second.
    const isExact = /^\d{9}$/.test(fraction);
    const there = Number(`${seconds}.${isExact ? fraction : 5}`) * 1000;
    return { aheadMs: there - askedAt - halfTripMs, errorMs: halfTripMs + (isExact ? 1 : 500) };
  }

  /** Runs a script with the paths as arguments. xargs splits them into batches if there are too many. */
  async #forEach(folder: string, paths: readonly string[], script: string): Promise<string> {
    if (paths.length === 0) return '';
    const words = paths.map((path) => `${path ? pathOperand(path) : '.'}\0`).join('');
    const command = `cd ${quotedPath(folder)} && xargs -0 sh -c ${quoted(script)} sh`;
    return String(await this.#run(command, Buffer.from(words)));
  }

  async #run(script: string, input?: Uint8Array): Promise<Buffer> {
    return outputOf(await this.connect(), script, input);
  }
}

/** A script that enters a path's parent without following symlinks, and sets `$file` to the base name. */
function enterParent(folder: string, path: string, otherwise: string): string {
  const steps = ancestorsOf(path)
    .map((ancestor) => quotedPath(nameOf(ancestor)))
    .map((name) => `[ ! -L ${name} ] && cd ${name} 2>/dev/null || ${otherwise}`);
  return [`cd ${quotedPath(folder)} || exit`, ...steps, `file=${quotedPath(nameOf(path))}`].join(
    '\n',
  );
}
