// Looking at a scratch folder, and setting one up, apart from the code under test.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Scratch } from './scratch';

/** Every path beneath a folder, with its mode and its bytes or link target. */
export function contentsOf(folder: string, { withGit = false } = {}): Map<string, string> {
  const found = new Map();
  const walk = (prefix: string) => {
    for (const name of fs.readdirSync(path.join(folder, prefix)).sort()) {
      if (name === '.git' && !withGit) continue;
      const [key, file] = [prefix + name, path.join(folder, prefix, name)];
      const stat = fs.lstatSync(file, { throwIfNoEntry: false });
      const mode = (stat?.mode & 0o7777).toString(8);
      if (stat?.isSymbolicLink()) found.set(key, `link to ${fs.readlinkSync(file)}`);
      if (stat?.isFile()) found.set(key, `${mode} ${describe(fs.readFileSync(file))}`);
      if (!stat?.isDirectory()) continue;
      found.set(key, `folder ${mode}`);
      walk(`${key}/`);
    }
  };
  walk('');
  return found;
}

function describe(bytes: Buffer): string {
  return bytes.length < 200
    ? bytes.toString('latin1')
    : createHash('sha256').update(bytes).digest('hex');
}

/** Runs a script in the project, as its user would in a terminal. */
export function sh(scratch: Scratch, script: string, cwd = scratch.project): string {
  const identity = { NAME: 'Holdfast tests', EMAIL: 'tests@holdfast.invalid' };
  const env = { ...scratch.environment };
  for (const [key, value] of Object.entries(identity)) {
    env[`GIT_AUTHOR_${key}`] = env[`GIT_COMMITTER_${key}`] = value;
  }
  return execFileSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

export const commitAll = 'git init -q && git add -A && git commit -qm Start';
