// The project's check, and the rule for Passed. The check keeps its own log of the files on which it passed.
import fs from 'node:fs';
import { expect } from '../support/app';
import { sh } from '../../testing/folders';
import type { Scratch } from '../../testing/scratch';
import { fromPalette, soon } from './controls';
import type { Subject } from './subject';

const digest = `git ls-files -zco --exclude-standard | sort -zu | xargs -0 sha1sum 2> /dev/null | sha1sum | cut -c -40`;

/** It fails on a quarter of all folders, by the first digit of their digest. */
export const checkCommand = `echo $$ >> ~/checks.log; files=$(${digest}); sleep 0.3
  case $files in [0-3]*) exit 1;; esac; echo $files >> ~/passed.log`;

export class Checks {
  readonly #runs: string;
  readonly #passes: string;
  #passesSeen = 0;

  constructor(private readonly scratch: Scratch) {
    this.#runs = scratch.write('home/checks.log', '');
    this.#passes = scratch.write('home/passed.log', '');
  }

  get counts() {
    return { checkRuns: this.#pids.length, passedSeen: this.#passesSeen };
  }

  get lastPid(): number | undefined {
    return this.#pids.at(-1);
  }

  /** Returns once the check's command has begun. */
  async start(subject: Subject) {
    const before = this.#pids.length;
    if (await fromPalette(subject, 'Run check')) await soon(async () => this.#pids.length > before);
  }

  async ended(subject: Subject) {
    await soon(async () => !/checking|waiting/.test((await this.#read(subject))?.status), 200);
  }

  /** Judges the folder that the user is looking at. */
  async check(subject: Subject) {
    const folder = await subject.shownFolder();
    if (!folder || !fs.existsSync(folder.path)) return;
    const before = sh(this.scratch, digest, folder.path);
    if ((await this.#read(subject, folder))?.status !== 'passed') return;
    // An agent may have woken up and changed a file meanwhile.
    if (sh(this.scratch, digest, folder.path) !== before) return;
    this.#passesSeen++;
    expect(fs.readFileSync(this.#passes, 'utf8'), 'No Passed is shown for other files').toContain(
      before,
    );
  }

  async #read(subject: Subject, folder?) {
    const { draftId } = folder ?? (await subject.shownFolder()) ?? {};
    return subject.request('readCheck', { draftId });
  }

  get #pids(): number[] {
    return fs.readFileSync(this.#runs, 'utf8').split('\n').slice(0, -1).map(Number);
  }
}
