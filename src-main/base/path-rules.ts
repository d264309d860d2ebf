// Functions for absolute paths. A folder reached over SSH may be on another operating system, so the path
// syntax is inferred from the path itself, never from `process.platform`.
import { posix, win32 } from 'node:path';

export function isWindowsPath(absolute: string): boolean {
  return !posix.isAbsolute(absolute);
}

export function pathRulesOf(folder: string): typeof posix {
  return isWindowsPath(folder) ? win32 : posix;
}

/** Returns the last segment of a path or `ssh://` address. Both kinds of slash count as separators. */
export function lastNameOf(path: string): string {
  return win32.basename(path);
}

export function isFileSystemRoot(folder: string): boolean {
  return pathRulesOf(folder).dirname(folder) === folder;
}

/** A change's path is relative to its folder, or absolute for a file that lies outside the folder. */
export function isOutside(cwd: string, path: string): boolean {
  return pathRulesOf(cwd).isAbsolute(path);
}

/** Splits a change's path into a base folder (`cwd`, or the root if absolute) and a relative path. */
export function rootedAt(cwd: string, path: string): [folder: string, path: string] {
  const { root } = pathRulesOf(cwd).parse(path);
  return root ? [root, path.slice(root.length)] : [cwd, path];
}

/** Returns the absolute path `inner` relative to `outer`, or null if it is outside. Reads no files. */
export function placeOf(inner: string, outer: string): string | null {
  const [path = '', folder = ''] = [inner, outer].map((one) =>
    one.replace(/[\\/]+|$/g, '/').replace(/\/+$/, '/'),
  );
  return path.startsWith(folder) ? path.slice(folder.length, -1) : null;
}
