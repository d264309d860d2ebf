// Runs the Windows tests on another system: conda-forge's Windows build of Node, under Wine.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cacheFolder, root, run } from './commands.mjs';
import { condaFile } from './conda.mjs';
import { installDependencies } from './dependencies.mjs';
import { installSystemPackages } from './system-packages.mjs';

const folder = path.join(cacheFolder, 'wine');
const env = {
  PATH: process.env.PATH,
  HOME: folder,
  LANG: 'C.UTF-8',
  NO_COLOR: '1',
  WINEPREFIX: path.join(folder, 'prefix'),
  WINEDLLOVERRIDES: 'mscoree=;mshtml=',
  WINEDEBUG: '-all',
};

/** The compiled tests, beside the packages that npm installs on Windows. */
function copyProject() {
  const copy = path.join(folder, 'project');
  for (const name of ['dist/windows-tests', 'package.json', 'package-lock.json']) {
    fs.rmSync(path.join(copy, name), { recursive: true, force: true });
    fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
  }
  installDependencies(copy, ['--os=win32', '--cpu=x64']);
  return copy;
}

/** @param {string[]} args for Node */
export function runUnderWine(args) {
  installSystemPackages(['wine', 'wine64']);
  const node = condaFile('nodejs=22', 'node.exe', '--platform', 'win-64');
  const cwd = copyProject();
  // Node cannot use a pipe or a terminal of the system below Wine as its own stdio.
  const [input, log] = [path.join(folder, 'input'), path.join(folder, 'log')];
  const stdio = [input, log].map((file) => fs.openSync(file, 'w+'));
  try {
    run('wine', ['winecfg', '-v', 'win10'], { env, stdio: 'ignore' });
    run('wine', [node, ...args], { cwd, env, stdio: [...stdio, stdio[1]], timeout: 10 * 60_000 });
  } finally {
    process.stdout.write(fs.readFileSync(log));
    spawnSync('wineserver', ['--kill'], { env });
  }
}
