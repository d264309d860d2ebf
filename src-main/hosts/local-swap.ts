import { linkSync, lstatSync, readFileSync, renameSync, rmSync } from 'node:fs';

/**
 * Renames `replacement` over `file`, unless the file's content is not `expected`. Null expects no file.
 *
 * No portable system call does this atomically. So the steps are synchronous, which leaves another process
 * only microseconds, and the old file is checked once more through a hard link. If a program wrote into it at
 * the last moment, the old file is put back, and that program's open descriptor still leads to it.
 */
export function swapIfUnchanged(
  replacement: string,
  file: string,
  expected: Buffer | null,
): boolean {
  const identityOf = (path: string): string => {
    const stat = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    return stat ? `${stat.ino} ${stat.size} ${stat.mtimeNs}` : 'absent';
  };
  const old = `${replacement}.old`;
  try {
    const isLinked = expected !== null && tryToLink(file, old);
    const identity = identityOf(file);
    const isExpected = expected
      ? identity !== 'absent' && readFileSync(file).equals(expected)
      : identity === 'absent';
    if (
      !isExpected ||
      (isLinked && identityOf(old) !== identity) ||
      identityOf(file) !== identity
    ) {
      return false;
    }
    renameSync(replacement, file);
    if (!isLinked || readFileSync(old).equals(expected)) return true;
    renameSync(old, file);
    return false;
  } finally {
    for (const leftover of [old, replacement]) rmSync(leftover, { force: true });
  }
}

/** Some file systems, such as FAT, have no hard links. */
function tryToLink(file: string, name: string): boolean {
  try {
    rmSync(name, { force: true });
    linkSync(file, name);
    return true;
  } catch {
    return false;
  }
}
