import { posix, win32 } from 'node:path';

/** Those of the system that a folder is on, which over SSH may not be this one. */
export function pathRulesOf(folder: string): typeof posix {
  return posix.isAbsolute(folder) ? posix : win32;
}
