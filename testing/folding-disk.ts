// A stand-in for macOS's disk on Linux, for Vitest.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

// Only the system's Python sees Debian's python3-fusepy.
const python = '/usr/bin/python3';
const program = path.join(import.meta.dirname, 'programs', 'folding-disk.py');
const env = { PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };

/** Whether FUSE can be used on this machine, for `test.skipIf`. */
export const canMountFoldingDisk = process.platform === 'linux' && tryMounting();

/** A container can have `/dev/fuse` and still refuse to mount, so the only sure check is to try. */
function tryMounting(): boolean {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'holdfast-'));
  const trial = spawnSync(python, [program, folder], { env, input: '', timeout: 10_000 });
  fs.rmdirSync(folder);
  return !trial.error && String(trial.stdout) === 'mounted\n';
}

/**
 * Mounts a file system over an empty scratch folder until the test ends. Like APFS, it ignores case and
 * Unicode composition when it looks a name up, and lists each name as it was created.
 *
 * Vitest runs `onTestFinished` callbacks in reverse order. Call this after `scratchForTest()` and before
 * `new Main()`, so that the app closes first, then the disk is unmounted, and then the folder is removed.
 *
 * To change only the case of a name, use `fs.renameSync` or, for a file, `git mv`. GNU `mv` refuses.
 *
 * Git for Linux ignores `core.precomposeunicode`. With `precomposesForGit`, git alone is given composed
 * (NFC) names when it lists a folder, as on macOS with that setting on. Its arguments are not converted.
 */
export async function mountFoldingDisk(folder: string, { precomposesForGit = false } = {}) {
  const flags = precomposesForGit ? ['--precompose-for-git'] : [];
  const child = spawn(python, [program, folder, ...flags], { env });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.stdin.destroy();
    await closed;
  });

  const [said] = await Promise.race([once(child.stdout, 'data'), closed]);
  if (String(said) !== 'mounted\n') throw new Error(`The disk could not be mounted: ${errors}`);
}
