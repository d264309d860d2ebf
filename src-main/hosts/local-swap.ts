// Replaces a file without losing what another program writes to it at the same moment.
//
// No portable system call compares and renames atomically. So those steps are synchronous, which leaves
// another program only microseconds, and the replaced file is checked again afterwards.
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

/** How long a program that opened the file just before the rename is given to write to it. */
const graceMs = 100;

/** Where the file that is being replaced has a second name during the swap. */
export function linkPathFor(replacement: string): string {
  return `${replacement}.old`;
}

/** Renames `replacement` over `file`, unless the file's content is not `expected`. Null expects no file. */
export async function swapIfUnchanged(
  replacement: string,
  file: string,
  expected: Buffer | null,
): Promise<boolean> {
  // Windows cannot rename over an open file, so no write can be lost there.
  if (!expected || process.platform === 'win32' || !fs.existsSync(file)) {
    return swapNow(replacement, file, expected);
  }
  const written = fs.readFileSync(replacement);
  const replaced = fs.openSync(file, 'r');
  try {
    const { ino, mode } = fs.fstatSync(replaced, { bigint: true });
    if (!swapNow(replacement, file, expected, ino)) return false;
    await delay(graceMs);

    const late = fs.readFileSync(replaced);
    if (startsWith(late, expected)) {
      if (late.length > expected.length) fs.appendFileSync(file, late.subarray(expected.length));
      return true;
    }
    // Restore the other program's content. The caller then retries from that content.
    fs.writeFileSync(replacement, late, { mode: 0o600, flush: true });
    fs.chmodSync(replacement, Number(mode));
    return !swapNow(replacement, file, written);
  } finally {
    fs.closeSync(replaced);
  }
}

/**
 * If a program began to rewrite the file at the last moment, the old file is put back through a hard link, so
 * that the program's open descriptor still leads to it. `inode` is the file that the caller has open:
 * only that file is replaced, and the caller carries over what is appended to it.
 */
function swapNow(
  replacement: string,
  file: string,
  expected: Buffer | null,
  inode?: bigint,
): boolean {
  const old = linkPathFor(replacement);
  try {
    const isLinked = expected !== null && tryToLink(file, old);
    const identity = identityOf(file);
    const isExpected = expected
      ? identity !== 'absent' && fs.readFileSync(file).equals(expected)
      : identity === 'absent';
    if (
      !isExpected ||
      (inode !== undefined && !identity.startsWith(`${inode} `)) ||
      (isLinked && identityOf(old) !== identity) ||
      identityOf(file) !== identity
    ) {
      return false;
    }
    fs.renameSync(replacement, file);
    if (!isLinked) return true;
    const late = fs.readFileSync(old);
    if (inode === undefined ? late.equals(expected) : startsWith(late, expected)) return true;
    fs.renameSync(old, file);
    return false;
  } finally {
    for (const leftover of [old, replacement]) fs.rmSync(leftover, { force: true });
  }
}

function identityOf(path: string): string {
  const stat = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.mtimeNs}` : 'absent';
}

function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}

/** Some file systems, such as FAT, have no hard links. */
function tryToLink(file: string, name: string): boolean {
  try {
    fs.rmSync(name, { force: true });
    fs.linkSync(file, name);
    return true;
  } catch {
    return false;
  }
}
