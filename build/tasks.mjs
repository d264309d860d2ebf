// The npm scripts. Each works on a fresh clone, so this file imports only Node's own modules.
import path from 'node:path';
import { isRoot, root, run } from './commands.mjs';
import { installDependencies } from './dependencies.mjs';
import { provideElectron } from './electron-binary.mjs';
import { appPackages, installSystemPackages, testPackages } from './system-packages.mjs';

const [taskName = '', ...extra] = process.argv.slice(2);

// An editor built on Electron leaks this into its terminals, and it would turn the app into Node.
delete process.env.ELECTRON_RUN_AS_NODE;

/** Chromium refuses to use its sandbox as root. */
const sandboxFlags = isRoot ? ['--no-sandbox'] : [];

/** @param {string[]} systemPackages */
function prepare(systemPackages) {
  installSystemPackages(systemPackages);
  installDependencies(root);
  const electron = provideElectron();
  process.env.ELECTRON_EXEC_PATH = electron;
  return electron;
}

/** @param {string} file */
const packaged = (file) => path.join(root, 'node_modules', file);

/**
 * @param {string} script
 * @param {string[]} args
 */
const tool = (script, ...args) => run(process.execPath, [packaged(script), ...args]);

const build = () => tool('electron-vite/bin/electron-vite.js', 'build', '--logLevel', 'warn');

function check() {
  tool('prettier/bin/prettier.cjs', '--check', '.');
  tool('eslint/bin/eslint.js', '--max-warnings', '0', '.');
  tool('typescript/bin/tsc', '-p', '.');
  tool('knip/bin/knip.js');
}

/**
 * Runs on Electron's own Node: the runtime that ships, and one that better-sqlite3 supports.
 * @param {string} electron
 */
function unitTests(electron) {
  run(electron, [packaged('vitest/vitest.mjs'), 'run', ...extra], {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
  });
}

/** @param {string} project */
function playwright(project) {
  tool('@playwright/test/cli.js', 'test', `--project=${project}`, ...extra);
}

/** @type {Record<string, () => void>} */
const tasks = {
  start() {
    const electron = prepare(appPackages);
    build();
    run(electron, [root, ...sandboxFlags, ...extra], { cwd: process.env.INIT_CWD ?? root });
  },
  dev() {
    prepare(appPackages);
    tool('electron-vite/bin/electron-vite.js', 'dev', '--watch', '--', ...sandboxFlags, ...extra);
  },
  build() {
    prepare([]);
    build();
  },
  check() {
    installDependencies(root);
    check();
  },
  test() {
    const electron = prepare(testPackages);
    check();
    unitTests(electron);
    build();
    playwright('app');
  },
  unit() {
    unitTests(prepare([]));
  },
  e2e() {
    prepare(testPackages);
    build();
    playwright('app');
  },
  agents() {
    prepare(testPackages);
    installDependencies(path.join(root, 'e2e', 'agents', 'programs'));
    build();
    playwright('agents');
  },
};

try {
  const task = tasks[taskName];
  if (!task) throw new Error(`Choose a task: ${Object.keys(tasks).join(', ')}.`);
  task();
} catch (error) {
  console.error(`\n${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
