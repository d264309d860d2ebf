// The npm scripts. Each works on a fresh clone, so this file imports only Node's own modules.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { isOnPath, root, run, sandboxFlags } from './commands.mjs';
import { condaFile } from './conda.mjs';
import { installDependencies } from './dependencies.mjs';
import { provideElectron } from './electron-binary.mjs';
import { undoLinkToTemporaryClone } from './git-install.mjs';
import { appPackages, installSystemPackages, testPackages } from './system-packages.mjs';
import { runUnderWine } from './wine.mjs';

const [taskName = '', ...extra] = process.argv.slice(2);

// An editor built on Electron leaks this into its terminals, and it would turn the app into Node.
delete process.env.ELECTRON_RUN_AS_NODE;

/** @param {string[]} systemPackages */
function prepare(systemPackages) {
  installSystemPackages(systemPackages);
  installDependencies(root);
  const { executable, source } = provideElectron();
  console.log(`Electron: from ${source}`);
  process.env.ELECTRON_EXEC_PATH = executable;
  return executable;
}

/** @param {string} file */
const packaged = (file) => path.join(root, 'node_modules', file);

/**
 * @param {string} script
 * @param {string[]} args
 */
const tool = (script, ...args) => run(process.execPath, [packaged(script), ...args]);

const build = () => tool('electron-vite/bin/electron-vite.js', 'build', '--logLevel', 'warn');

/** @param {string[]} args */
function electronBuilder(...args) {
  const config = fileURLToPath(new URL('./packaging.mjs', import.meta.url));
  tool('electron-builder/cli.js', '--config', config, '--publish', 'never', ...args);
}

const asNode = () => ({ ...process.env, ELECTRON_RUN_AS_NODE: '1' });

/**
 * Starts the static checks at the lowest priority, so that they use the time in which tests wait for a
 * process or for the disk. Electron's Node runs the first three a third faster than Node 20 does.
 * @param {string} electron
 * @returns {Promise<void>} rejects if a check has failed, once all have ended
 */
async function check(electron) {
  const checks = [
    {
      name: 'ESLint',
      node: electron,
      script: 'eslint/bin/eslint.js',
      args: ['--max-warnings', '0', '.'],
    },
    {
      name: 'Prettier',
      node: electron,
      script: 'prettier/bin/prettier.cjs',
      args: ['--check', '.'],
    },
    { name: 'tsc', node: electron, script: 'typescript/bin/tsc', args: ['-p', '.'] },
    { name: 'knip', node: process.execPath, script: 'knip/bin/knip.js', args: [] },
  ];
  const failures = checks.map(async ({ name, node, script, args }) => {
    const child = spawn(node, [packaged(script), ...args], {
      cwd: root,
      env: asNode(),
      stdio: 'inherit',
    });
    if (child.pid) os.setPriority(child.pid, os.constants.priority.PRIORITY_LOW);
    await once(child, 'exit');
    return child.exitCode === 0 ? [] : name;
  });
  const failed = (await Promise.all(failures)).flat();
  if (failed.length > 0) throw new Error(`These checks failed: ${failed.join(', ')}.`);
}

/**
 * Runs on Electron's own Node: the runtime that ships, and one that better-sqlite3 supports.
 * @param {string} electron
 * @param {string[]} flags for Vitest
 */
function unitTests(electron, ...flags) {
  // Debian has neither of these shells, nor a recent gh. Without micromamba, their tests are skipped.
  if (isOnPath('micromamba')) {
    process.env.TEST_NUSHELL = condaFile('nushell', 'bin/nu');
    process.env.TEST_GH = condaFile('gh', 'bin/gh');
    process.env.TEST_PWSH = condaFile('powershell', 'bin/pwsh');
  }
  run(electron, [packaged('vitest/vitest.mjs'), 'run', ...flags, ...extra], { env: asNode() });
}

/** These repeat one scenario many times, so they have a command of their own. CI runs that too. */
const faultTests = ['e2e/faults/', 'undo.property', 'checks.property'];

const withoutFaultTests = faultTests.map((pattern) => `--exclude=**/${pattern}**`);

/**
 * By name, the tests that repeat another over SSH, that cut a connection, that go through every step of a long
 * scenario, or that audit every view. They have a command of their own too, which CI also runs.
 */
const slowTests = String.raw`\b(ssh|SSH|blackHole)\b|at each step|killed halfway|bad wire|32 turns`;
const slowSpecs = 'axe finds nothing|one notch of a real wheel';

const gitTests = ['checkpoints', 'git', 'publishing', 'review', 'undo', 'worktrees'].map(
  (folder) => `src-main/${folder}/`,
);

/**
 * A folder for the PATH that has this program, and none of the others that were installed beside it.
 * @param {string} program
 */
function folderWithOnly(program) {
  const folder = path.join(path.dirname(program), '..', 'alone');
  const link = path.join(folder, path.basename(program));
  mkdirSync(folder, { recursive: true });
  if (!existsSync(link)) symlinkSync(program, link);
  return folder;
}

/** @param {string[]} projects */
function playwright(...projects) {
  tool('@playwright/test/cli.js', 'test', ...projects.map((name) => `--project=${name}`), ...extra);
}

/** @type {Record<string, () => void | Promise<void>>} */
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
  async check() {
    const electron = prepare(appPackages);
    build();
    await check(electron);
  },
  async test() {
    const electron = prepare(testPackages);
    build();
    const checking = check(electron);
    try {
      const quick = [...withoutFaultTests, `--testNamePattern=^(?!.*(${slowTests}))`];
      // A third worker uses the time in which the other two wait for a process or for the disk.
      unitTests(electron, ...quick, '--maxWorkers=3');
      extra.push(`--grep-invert=${slowSpecs}`);
      playwright('app');
    } finally {
      await checking;
    }
  },
  slow() {
    unitTests(prepare(testPackages), ...withoutFaultTests, `--testNamePattern=${slowTests}`);
    build();
    extra.push(`--grep=${slowSpecs}`);
    playwright('app');
  },
  faults() {
    unitTests(prepare(testPackages), ...faultTests);
    build();
    playwright('soak');
  },
  unit() {
    unitTests(prepare(testPackages));
  },
  git() {
    const electron = prepare(testPackages);
    if (extra.length === 0) extra.push(...gitTests);
    for (const [spec, refFormat] of [
      ['git=2.34', ''],
      ['git', 'reftable'],
    ]) {
      process.env.TEST_GIT_FOLDER = folderWithOnly(condaFile(spec ?? '', 'bin/git'));
      process.env.TEST_GIT_REF_FORMAT = refFormat;
      run(path.join(process.env.TEST_GIT_FOLDER, 'git'), ['version']);
      unitTests(electron);
    }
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
  night() {
    prepare(testPackages);
    installDependencies(path.join(root, 'e2e', 'agents', 'programs'));
    build();
    playwright('night');
  },
  servers() {
    prepare(testPackages);
    build();
    playwright('servers');
  },
  windows() {
    installDependencies(root);
    tool(
      'vite/bin/vite.js',
      'build',
      '--config',
      'e2e/windows/vite.config.ts',
      '--logLevel',
      'error',
    );
    const flags = ['--test', '--test-reporter=spec', '--test-concurrency=1', '--test-force-exit'];
    const args = [...flags, ...extra, 'dist/windows-tests/e2e/windows/*.test.mjs'];
    if (process.platform === 'win32') run(process.execPath, args);
    else runUnderWine(args);
  },
  soak() {
    const { values } = parseArgs({
      args: extra.splice(0),
      options: {
        kills: { type: 'string', default: '330' },
        minutes: { type: 'string', default: '600' },
        seed: { type: 'string', default: String(randomInt(1_000_000)) },
      },
    });
    if (!Object.values(values).every((value) => /^\d+$/.test(value))) {
      throw new Error('--kills, --minutes and --seed each take a whole number.');
    }
    console.log(`Seed: ${values.seed}`);
    Object.assign(process.env, {
      SOAK_KILLS: values.kills,
      SOAK_MINUTES: values.minutes,
      SOAK_SEED: values.seed,
    });
    prepare(testPackages);
    build();
    playwright('soak');
  },
  bench() {
    prepare(testPackages);
    installDependencies(path.join(root, 'e2e', 'agents', 'programs'));
    build();
    // Playwright refuses switches that are not its own.
    const switches = { '--no-peer': 'BENCH_NO_PEER', '--profile': 'BENCH_PROFILE' };
    for (const [name, variable] of Object.entries(switches)) {
      if (extra.includes(name)) process.env[variable] = '1';
    }
    const rest = extra.filter((argument) => !Object.hasOwn(switches, argument));
    tool('@playwright/test/cli.js', 'test', '--config', 'e2e/bench', ...rest);
  },
  packaged() {
    prepare(testPackages);
    build();
    electronBuilder('--dir');
    playwright('packaged');
  },
  install() {
    prepare(testPackages);
    playwright('install');
  },
  package() {
    prepare([]);
    build();
    electronBuilder('--dir', ...extra);
  },
  installers() {
    prepare([]);
    build();
    electronBuilder(...extra);
  },
  screenshots() {
    prepare(testPackages);
    build();
    playwright('screenshots');
  },
  icon() {
    const script = fileURLToPath(new URL('./render-icon.mjs', import.meta.url));
    run(prepare(appPackages), [script, ...sandboxFlags]);
  },
  /** npm runs this before it packs, and so for an install from git. It needs no Electron binary. */
  prepare() {
    undoLinkToTemporaryClone();
    if (!existsSync(packaged('electron-vite'))) installDependencies(root);
    build();
  },
};

try {
  const task = tasks[taskName];
  if (!task) throw new Error(`Choose a task: ${Object.keys(tasks).join(', ')}.`);
  await task();
} catch (error) {
  console.error(`\n${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
