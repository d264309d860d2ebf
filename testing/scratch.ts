import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ScriptedAgent } from './scripted-agent';

/** Nothing here collects orphans, so a zombie counts as dead. */
export function isAlive(pid: number): boolean {
  if (process.platform === 'darwin') {
    return /^[^Z]/.test(String(spawnSync('ps', ['-o', 'state=', '-p', `${pid}`]).stdout));
  }
  try {
    if (process.platform === 'win32') return process.kill(pid, 0);
    return !/\) [ZX] /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

// `npm run test:git` sets these two, to run the tests on other versions of git.
const { TEST_GIT_FOLDER, TEST_GIT_REF_FORMAT } = process.env;
export const otherGitFolder = TEST_GIT_FOLDER ? `${TEST_GIT_FOLDER}:` : '';
const otherGit = TEST_GIT_REF_FORMAT ? { GIT_DEFAULT_REF_FORMAT: TEST_GIT_REF_FORMAT } : {};

/** One test's folders: a data folder, a project, a home, and an agent that is set up in them. */
export class Scratch {
  readonly root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'holdfast-')));
  readonly data = this.folder('data');
  readonly home = this.folder('home');
  readonly project = this.folder('orchard');
  readonly agent = new ScriptedAgent(this.folder('agent'));
  /** The login shell. */
  shell = '/bin/bash';

  constructor() {
    this.settings({});
  }

  /** None of the real environment's keys reach anything under test. */
  get environment() {
    if (process.platform === 'win32') {
      const { SystemRoot, ComSpec, PATHEXT } = process.env;
      const folders = [
        this.folder('bin'),
        path.dirname(process.execPath),
        `${SystemRoot}\\System32`,
      ];
      return { SystemRoot, ComSpec, PATHEXT, Path: folders.join(';'), USERPROFILE: this.home };
    }
    return {
      ...otherGit,
      PATH: `${otherGitFolder}/usr/local/bin:/usr/bin:/bin`,
      HOME: this.home,
      SHELL: this.shell,
      LANG: 'C.UTF-8',
    };
  }

  folder(name: string): string {
    const folder = path.join(this.root, name);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  write(name: string, content: string | Uint8Array): string {
    const file = path.join(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  settings(settings) {
    const agents = { scripted: this.agent.definition, ...settings.agents };
    this.write(
      'data/settings.json',
      JSON.stringify({ defaultAgent: 'scripted', ...settings, agents }),
    );
  }

  /** The pid that a command wrote to a file in the project, or 0 if it has not yet. */
  pidIn(name: string): number {
    const file = path.join(this.project, name);
    return fs.existsSync(file) ? Number(fs.readFileSync(file, 'utf8')) : 0;
  }

  /** A script that ignores TERM, and leaves a child in another process session that does too. */
  stubbornTool(name = 'tool'): string {
    const child = `trap "" TERM; echo $$ > ${name}-child.pid; while :; do sleep 1; done`;
    const script = `trap '' TERM\nsetsid sh -c '${child}' >/dev/null 2>&1 &\necho $$ > ${name}.pid\nwhile :; do sleep 1; done\n`;
    this.write(`orchard/${name}.sh`, script);
    return `sh ${name}.sh`;
  }

  /** The living processes that were started for this test, known by their scratch home. */
  processes(): number[] {
    return this.#showing('environ', (text) => text.split('\0').includes(`HOME=${this.home}`));
  }

  #showing(file: string, isSign: (text: string) => boolean): number[] {
    const isOurs = (pid: number) => {
      try {
        return isSign(fs.readFileSync(`/proc/${pid}/${file}`, 'utf8'));
      } catch {
        return false;
      }
    };
    // On Windows they end with their jobs.
    if (process.platform === 'win32') return [];
    if (process.platform === 'darwin') {
      const rows = String(spawnSync('ps', ['-AEww', '-o', 'pid=,command=']).stdout).split('\n');
      return rows.filter((row) => isSign(row.replaceAll(' ', '\0'))).map((row) => parseInt(row));
    }
    return fs
      .readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid && isOurs(pid) && isAlive(pid));
  }

  remove() {
    const deadline = Date.now() + 10_000;
    for (const pid of this.processes()) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
    // Chromium's helpers hide their environment, and write on for a moment after their app is killed.
    while (
      this.#showing('cmdline', (text) => text.includes(`--user-data-dir=${this.data}`)).length > 0
    ) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      if (Date.now() > deadline) break;
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
