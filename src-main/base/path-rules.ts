// The rules for absolute paths. A folder may be on another system than Holdfast (over SSH), so the
// rules follow from the path itself and never from `process.platform`.
import { posix, win32 } from 'node:path';

export function isWindowsPath(absolute: string): boolean {
  return !posix.isAbsolute(absolute);
}

/** Node's path functions for the system that a folder is on. */
export function pathRulesOf(folder: string): typeof posix {
  return isWindowsPath(folder) ? win32 : posix;
}

/** The last name in a path or an `ssh://` address, whichever kind of slash separates the names. */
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

/** Such a path as a folder and a path inside that folder. */
export function rootedAt(cwd: string, path: string): [folder: string, path: string] {
  const { root } = pathRulesOf(cwd).parse(path);
  return root ? [root, path.slice(root.length)] : [cwd, path];
}

/** Where `inner` lies in `outer`, both being absolute. It looks at no disk. Null if it lies outside. */
export function placeOf(inner: string, outer: string): string | null {
  const [path = '', folder = ''] = [inner, outer].map((one) =>
    one.replace(/[\\/]+|$/g, '/').replace(/\/+$/, '/'),
  );
  return path.startsWith(folder) ? path.slice(folder.length, -1) : null;
}
