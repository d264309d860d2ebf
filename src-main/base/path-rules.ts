import { posix, win32 } from 'node:path';

/** Those of the system that a folder is on, which over SSH may not be this one. */
export function pathRulesOf(folder: string): typeof posix {
  return posix.isAbsolute(folder) ? posix : win32;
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
