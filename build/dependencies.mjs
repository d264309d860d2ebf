import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { run } from './commands.mjs';

/**
 * Installs a folder's locked packages, unless that lock file is what was last installed.
 * No package needs its install script: the native ones ship their binaries.
 * @param {string} folder
 * @param {string[]} more flags for npm
 */
export function installDependencies(folder, more = []) {
  const lock = readFileSync(path.join(folder, 'package-lock.json'));
  const wanted = createHash('sha256').update(lock).digest('hex');
  const stamp = path.join(folder, 'node_modules', '.installed-lock');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;

  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  // Under `npm install -g` or `npm pack --dry-run`, this npm would inherit that one's flags.
  const here = ['--global=false', '--location=project', '--dry-run=false'];
  run('npm', ['ci', ...flags, ...here, ...more, '--loglevel=error'], {
    cwd: folder,
    // Scripts read the tarball's name from the output of `npm pack`.
    stdio: ['ignore', 2, 2],
  });
  writeFileSync(stamp, wanted);
}
