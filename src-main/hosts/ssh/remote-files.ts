import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { MissingFolderError } from '../host';
import { quoted } from '../shell-quote';
import type { Connection } from './connection';
import { outputOf, receive, refusal, quotedPath } from './file-scripts';

/** A shell `realpath` that also works for paths that do not exist yet. It sets `$found` and prints it. */
const resolveLinks = `resolve() {
  case $1 in /*) rest=$1/ ;; *) rest=$PWD/$1/ ;; esac
  found= hops=0
  while [ -n "$rest" ]; do
    name=\${rest%%/*} rest=\${rest#*/}
    case $name in
      '' | .) continue ;;
      ..) found=\${found%/*}; continue ;;
    esac
    if [ ! -L "$found/$name" ]; then found=$found/$name; continue; fi
    hops=$((hops + 1))
    [ $hops -le 40 ] || { printf '%s has too many levels of symlinks.' "$1" >&2; exit 1; }
    link=$(readlink -n "$found/$name" && echo .) || exit
    case $link in /*) found= ;; esac
    rest=\${link%.}/$rest
  done
  printf '%s/\\0' "$found"
}`;

export async function kindOn(connection: Connection, path: string) {
  const script = `if [ -d ${quotedPath(path)} ]; then echo folder; elif [ -e ${quotedPath(path)} ]; then echo file; fi`;
  const kind = String(await outputOf(connection, script)).trim();
  return kind === 'file' || kind === 'folder' ? kind : null;
}

export async function placeOn(connection: Connection, folder: string, path: string) {
  const whole = posix.isAbsolute(path) ? path : `${folder}/${path}`;
  const script = `${resolveLinks}\nresolve ${quotedPath(folder)}\nresolve ${quotedPath(whole)}`;
  const [outer, inner] = String(await outputOf(connection, script)).split('\0');
  return outer && inner?.startsWith(outer) ? inner.slice(outer.length, -1) : null;
}

export async function readFileOn(connection: Connection, path: string, maxBytes: number) {
  const [absent, irregular, large] = [10, 11, 12];
  const limit = Math.min(Math.floor(maxBytes), Number.MAX_SAFE_INTEGER);
  const { code, output, errors } = await connection.run(`file=${quotedPath(path)}
    [ -e "$file" ] || exit ${absent}
    [ -f "$file" ] || exit ${irregular}
    size=$(wc -c <"$file") || exit 1
    [ $size -le ${limit} ] || exit ${large}
    cat "$file"`);

  if (code === absent) return null;
  if (code === irregular) throw new Error(`${path} is not a regular file.`);
  if (code === large || output.length > limit) {
    throw new Error(`${path} is larger than ${maxBytes} bytes.`);
  }
  if (code !== 0) throw new Error(`${path} could not be read. ${errors}`);
  return output;
}

export async function writeFileOn(
  connection: Connection,
  path: string,
  bytes: Uint8Array,
  sessionFolder: string,
) {
  const noFolder = 10;
  // Subfolders are created from inside the session's folder, so a deleted session folder is never recreated.
  // POSIX has no command that reads a mode, but `cp -p` copies the mode and the owner.
  const script = `${resolveLinks}
    resolve ${quotedPath(path)} >/dev/null; file=$found
    resolve ${quotedPath(sessionFolder)} >/dev/null
    cd "$found/" 2>/dev/null || exit ${noFolder}
    case $file in "$found"/*) file=.\${file#"$found"} ;; esac
    mkdir -p "\${file%/*}/" || exit
    received=\${file%/*}/.holdfast-${randomUUID()}.tmp
    trap 'rm -f "$received"' EXIT
    if [ -e "$file" ]; then
      [ -f "$file" ] || ${refusal(`${path} is not a regular file.`)}
      [ -w "$file" ] || ${refusal(`${path} is read-only.`)}
      cp -p "$file" "$received" || exit
    fi
    ${receive(bytes)}
    sync "$received" 2>/dev/null
    mv -f "$received" "$file"`;
  const { code, errors } = await connection.run(script, bytes);
  if (code === noFolder) throw new MissingFolderError(sessionFolder);
  if (code !== 0) throw new Error(`${path} could not be written. ${errors}`);
}

export async function renameOn(connection: Connection, from: string, to: string) {
  const script = `[ ! -d ${quotedPath(to)} ] || ${refusal(`${to} is a folder.`)}
    mv -f ${quotedPath(from)} ${quotedPath(to)}`;
  await outputOf(connection, script);
}

/** Stages under the home folder, where no other user can have planted a folder or a symlink. */
export async function stageOn(connection: Connection, name: string, bytes: Uint8Array) {
  const script = `umask 077
    folder=$HOME/.cache/holdfast/attached-files
    file=$folder/${quoted(name)}
    mkdir -p "\${file%/*}" && chmod 700 "$folder" || exit
    received=$(mktemp "$folder/holdfast.XXXXXX") || exit
    trap 'rm -f "$received"' EXIT
    ${receive(bytes)}
    mv -f "$received" "$file" && printf %s "$file"`;
  return String(await outputOf(connection, script, bytes));
}
