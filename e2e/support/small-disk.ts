import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { electronPath } from './app';
import type { Scratch } from '../../testing/scratch';

/**
 * A real file system of 64 MB over a folder, by default the data folder. It is mounted in a namespace of its own, so it
 * needs no privilege, only what is started inside can see it, and it goes when they do.
 */
export class SmallDisk {
  /** Starts Electron inside. */
  readonly electron: string;
  readonly #enter: string[];

  private constructor(
    scratch: Scratch,
    private readonly folder: string,
    private readonly holder: ChildProcess,
  ) {
    this.#enter = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
    const line = `exec nsenter ${this.#enter.join(' ')} "${electronPath}" "$@" --no-sandbox`;
    this.electron = scratch.write('electron-on-small-disk', `#!/bin/sh\n${line}\n`);
    fs.chmodSync(this.electron, 0o700);
    execFileSync('cp', ['-a', `${folder}/.`, this.#inside('')]);
  }

  static async mount(scratch: Scratch, folder = scratch.data) {
    const script = 'mount -t tmpfs -o size=64m,mode=700 small "$0" && echo mounted && exec cat';
    const args = ['--map-root-user', '--mount', 'sh', '-c', script, folder];
    const holder = spawn('unshare', args, { env: scratch.environment });
    const [said] = await Promise.race([once(holder.stdout, 'data'), once(holder.stderr, 'data')]);
    if (String(said) !== 'mounted\n') throw new Error(`This test needs user namespaces: ${said}`);
    return new SmallDisk(scratch, folder, holder);
  }

  names(): string[] {
    return fs.readdirSync(this.#inside(''));
  }

  fill(megabytesLeft = 0) {
    try {
      for (;;) fs.appendFileSync(this.#inside('filler'), Buffer.alloc(1024 * 1024));
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
    }
    const filler = this.#inside('filler');
    fs.truncateSync(filler, fs.statSync(filler).size - megabytesLeft * 1024 * 1024);
  }

  makeRoom() {
    fs.rmSync(this.#inside('filler'));
  }

  /** Linux refuses `ro` while a file is open for writing. */
  remount(mode: 'ro' | 'rw') {
    const mount = ['mount', '--options-mode', 'ignore', '-o', `remount,${mode}`, this.folder];
    execFileSync('nsenter', [...this.#enter, ...mount], { stdio: 'pipe' });
  }

  #inside(name: string): string {
    return path.join(`/proc/${this.holder.pid}/root`, this.folder, name);
  }
}
