import fs from 'node:fs';
import path from 'node:path';
import { expect } from '../support/app';
import { commitAll, sh } from '../support/folders';
import { identity } from '../support/review';
import type { Scratch } from '../support/scratch';
import type { Subject } from './subject';

export const noteCount = 4;

/** Everyone only adds lines to this, so a file that lacks one of its lines was half written. */
export const template = Array.from({ length: 300 }, (_, line) => `line ${line}\n`).join('');

const isWhole = (text: string): boolean => text.replace(/^(user|agent) \d+\n/gm, '') === template;

/** A line that the user saved into a file. */
interface Save {
  readonly file: string;
  readonly line: string;
  /** What is saved during a turn cannot be told from the turn's work, so its undo may take it out. */
  readonly mustStay: boolean;
}

/** The user's project: the edits that they save in it, and what has to hold of its files. */
export class Repository {
  readonly #log: string;
  /** The lines that were taken out of their files, and found in a store. */
  readonly #stored = new Set<string>();

  constructor(private readonly scratch: Scratch) {
    this.#log = scratch.write('saves.jsonl', '');
    scratch.write('home/template', template);
    for (let note = 0; note < noteCount; note++) scratch.write(`orchard/notes/${note}`, template);
    sh(scratch, `${identity}\n${commitAll}`);
  }

  get counts() {
    const saves = this.#saves;
    return {
      savedLines: saves.length,
      savedBetweenTurns: saves.filter(({ mustStay }) => mustStay).length,
      undoneButStored: this.#stored.size,
      commits: this.#commits.length,
    };
  }

  /** It runs in the app's main process, so that no turn begins between its look and its write. */
  save(subject: Subject, edit: { line: string; note: number; place: number; folder: number }) {
    return subject.withDatabase(
      (all, { line, note, place, folder, project, log }) => {
        if (globalThis.writingRequests > 0) return;
        const fs = process.getBuiltinModule('node:fs');
        const trees = all(`SELECT path FROM worktrees WHERE state = 'present'`);
        const tree = folder < 0.3 ? trees.at(-1)?.path : undefined;
        const file = `${tree ?? project}/notes/${note}`;
        const turns = all(`SELECT 1 FROM turns WHERE outcome IS NULL
          UNION SELECT 1 FROM turn_changes WHERE effect IS NULL`);
        const text = fs.readFileSync(file, 'utf8').replace(`line ${place}\n`, `$&${line}\n`);
        fs.writeFileSync(`${log}.file`, text);
        fs.renameSync(`${log}.file`, file);
        fs.appendFileSync(log, `${JSON.stringify({ file, line, mustStay: turns.length === 0 })}\n`);
      },
      { ...edit, project: this.scratch.project, log: this.#log },
    );
  }

  /**
   * An undo that was cut short may have its temporary files, until the user has chosen. One of the
   * built-in agent's, whose name holds a UUID, stays among its turn's changes.
   */
  checkFiles(worktrees: string[], { isUndoCut }) {
    const folders = [this.scratch.project, ...worktrees];
    const broken = folders
      .flatMap((folder) => ['notes', 'made'].map((name) => path.join(folder, name)))
      .filter((folder) => fs.existsSync(folder))
      .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
      .filter((file) => !(isUndoCut ? /\.tmp$/ : /\.holdfast-[\w-]{36}\.tmp$/).test(file))
      .filter((file) => !isWhole(fs.readFileSync(file, 'utf8')));
    expect(broken, 'No file is half written').toEqual([]);

    const isThere = ({ file }) => folders.some((folder) => file.startsWith(`${folder}/`));
    const gone = this.#saves.filter(
      (save) => !isThere(save) || !fs.readFileSync(save.file, 'utf8').includes(`${save.line}\n`),
    );
    const taken = gone.filter((save) => save.mustStay && isThere(save));
    expect(taken, 'An edit between turns stays').toEqual([]);
    this.#expectStored(gone.map(({ line }) => line).filter((line) => !this.#stored.has(line)));
  }

  checkGit() {
    expect(sh(this.scratch, 'git fsck --strict --no-dangling 2>&1'), 'git fsck').toBe('');
    expect(sh(this.scratch, 'find .git -name "*.lock"'), 'No lock is left in git').toBe('');
    expect(this.#commits, 'No commit is repeated').toEqual([...new Set(this.#commits)]);
  }

  /** At the end, once more: clean-up may have run since. */
  checkStores() {
    this.#expectStored([...this.#stored]);
    for (const store of this.#stores) {
      expect(sh(this.scratch, 'git fsck --no-dangling 2>&1 | grep -v ^notice || true', store)).toBe(
        '',
      );
    }
  }

  #expectStored(lines: string[]) {
    if (lines.length === 0) return;
    const search = `git cat-file --batch-all-objects --unordered --batch | grep -a '^user ' | sort -u`;
    const found = new Set(
      [this.scratch.project, ...this.#stores].flatMap((store) =>
        sh(this.scratch, search, store).split('\n'),
      ),
    );
    const lost = lines.filter((line) => !found.has(line));
    expect(lost, 'No version of a user’s file is lost').toEqual([]);
    for (const line of lines) this.#stored.add(line);
  }

  get #stores(): string[] {
    const folder = this.scratch.folder('data/checkpoints');
    const stores = fs.readdirSync(folder).map((id) => path.join(folder, id));
    return stores.filter((store) => fs.existsSync(`${store}/HEAD`));
  }

  get #commits(): string[] {
    return sh(this.scratch, 'git log --branches --format=%s').match(/^Commit \d+$/gm) ?? [];
  }

  get #saves(): Save[] {
    const lines = fs.readFileSync(this.#log, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }
}
