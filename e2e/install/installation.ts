import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test as base, projectRoot } from '../support/app';

/** What npm tells the script that it runs would steer the npm under test. */
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|command|config_(local_|global_)?prefix)/.test(name),
  ),
);

/** No install may need a compiler. With these, whatever tries to build a native module fails. */
const withoutCompiler = {
  CC: 'false',
  CXX: 'false',
  MAKE: 'false',
  NODE_GYP_FORCE_PYTHON: 'false',
};
const env = { ...inherited, ...withoutCompiler };

function run(cwd: string, program: string, ...args: string[]) {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Each makes something that npm can install from the working tree, uncommitted changes included. */
const sources = {
  tarball(folder: string) {
    const name = run(projectRoot, 'npm', 'pack', '--silent', '--pack-destination', folder);
    return path.join(folder, name);
  },
  git(folder: string) {
    const repository = path.join(folder, 'holdfast.git');
    run(folder, 'git', 'init', '--bare', repository);
    const git = (...args: string[]) =>
      run(projectRoot, 'git', `--git-dir=${repository}`, '--work-tree=.', ...args);
    git('add', '--all');
    const identity = ['-c', 'user.name=Test', '-c', 'user.email='];
    git(...identity, 'commit', '--no-gpg-sign', '--no-verify', '--message=Snapshot');
    return `git+file://${repository}`;
  },
};

/** `prefix` is a scratch prefix into which `npm install -g` has put Holdfast. */
export const test = base.extend<object, { source: keyof typeof sources; prefix: string }>({
  source: ['tarball', { scope: 'worker', option: true }],
  prefix: [
    async ({ source }, use) => {
      const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'holdfast-install-'));
      try {
        fs.chmodSync(folder, 0o755);
        const prefix = path.join(folder, 'prefix');
        run(folder, 'npm', 'install', '--global', '--prefix', prefix, sources[source](folder));
        await use(prefix);
      } finally {
        fs.rmSync(folder, { recursive: true, force: true });
      }
    },
    { scope: 'worker', timeout: 600_000 },
  ],
});
