import { existsSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, run } from './commands.mjs';

/**
 * Installs a package of conda-forge into the cache folder, once, and returns the path of one of its files.
 * @param {string} spec
 * @param {string} file
 * @param {string[]} flags
 */
export function condaFile(spec, file, ...flags) {
  const prefix = path.join(cacheFolder, 'conda', spec.replace(/[^\w.]+/g, '-'));
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  if (!existsSync(path.join(prefix, file))) {
    run('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      ...channel,
      ...flags,
      spec,
    ]);
  }
  return path.join(prefix, file);
}
