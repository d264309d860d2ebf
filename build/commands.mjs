import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const cacheFolder = path.join(
  process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache'),
  'holdfast',
);

export const isRoot = process.getuid?.() === 0;

/** Chromium refuses to use its sandbox as root. */
export const sandboxFlags = isRoot ? ['--no-sandbox'] : [];

/**
 * Runs a program to its end, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string} its output, when `stdio` is `pipe`
 */
export function run(command, args, options = {}) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && command === 'npm';
  const result = spawnSync(command, args, { cwd: root, stdio: 'inherit', shell, ...options });
  if (result.status !== 0) {
    const cause = result.error?.message ?? `exit ${result.status ?? result.signal}`;
    throw new Error(`${[path.basename(command), ...args].join(' ')} failed (${cause})`);
  }
  return result.stdout?.toString() ?? '';
}

/** @param {string} program */
export function isOnPath(program) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.some((folder) => existsSync(path.join(folder, program)));
}
