import fs from 'node:fs';
import path from 'node:path';
import { expect } from '../support/app';
import { commitAll, sh } from '../../testing/folders';
import { identity } from '../../testing/review';
import type { Scratch } from '../../testing/scratch';
import { edgeMs, type Call, type CallLog } from './calls';
import type { Subject } from './subject';

export const noteCount = 4;
export const lineCount = 300;

/** The turns that have no closing checkpoint yet. */
export const unclosedTurns = 'SELECT id FROM change_sets WHERE progress IS NOT NULL';

/** A shell turn is a `!` command or a commit. A turn has no agent until it is dispatched. */
const runningTurns = `SELECT worktrees.path AS worktree,
    turns.agentId IS NULL AND (turns.position IS NOT NULL OR EXISTS (
      SELECT 1 FROM operations WHERE operations.sessionId = turns.sessionId
        AND phase = 'starting' AND snapshot ->> 'text' GLOB '!*'
    )) AS isShell
  FROM turns JOIN sessions ON sessions.id = turns.sessionId
  LEFT JOIN worktrees ON worktrees.id = sessions.worktreeId
  WHERE turns.outcome IS NULL`;

/** Everyone only adds lines to this, so a file that lacks one of its lines was half written. */
export const template = Array.from({ length: lineCount }, (_, line) => `line ${line}\n`).join('');

const isWhole = (text: string): boolean =>
  text.replace(/^(user|agent|editor) \d+\n/gm, '') === template;

/** A line that the user is about to save into a note. */
interface Edit {
  readonly line: string;
  readonly note: number;
  readonly place: number;
  /** In the newest worktree, if there is one. */
  readonly isInWorktree: boolean;
  /** The user is looking at a permission card, and answers it only after the save. */
  readonly isAtCard: boolean;
}

/** A line that the user saved into a file, and what was running then. */
interface Save extends Pick<Edit, 'line' | 'isAtCard'> {
  readonly folder: string;
  readonly file: string;
  readonly at: number;
  /** No turn was running or being closed, in any folder. */
  readonly isIdle: boolean;
  readonly isInTurn: boolean;
  readonly isInShellTurn: boolean;
}

/** A permission that is granted with no card leaves no wait to save in, so that call counts from its announcement. */
function isDuring({ at, folder, isAtCard }: Save, call: Call): boolean {
  const start = isAtCard ? (call.beganAt ?? Infinity) : call.announcedAt;
  return call.folder === folder && at > start - edgeMs && at < call.endedAt + edgeMs;
}

/** Only a save `duringCall` may be taken for the turn's work, and so be undone with it. */
function kindOf(save: Save, calls: Call[]) {
  if (save.isIdle) return 'betweenTurns';
  if (save.isInShellTurn || calls.some((call) => isDuring(save, call))) return 'duringCall';
  if (!save.isInTurn) return 'betweenTurns';
  return save.isAtCard ? 'atPermissionCard' : 'whileAgentThought';
}

/** An edit call reads a file and then replaces it, which itself loses a line that is saved in between. */
const mayBeOverwritten = (save: Save, calls: Call[]): boolean =>
  !save.isIdle && calls.some((call) => call.file === save.file && isDuring(save, call));

/** The user's project: the edits that they save in it, and what has to hold of its files. */
export class Repository {
  readonly #log: string;
  /** The lines that were taken out of their files, and found in a store. */
  readonly #stored = new Set<string>();

  constructor(
    private readonly scratch: Scratch,
    private readonly calls: CallLog,
  ) {
    this.#log = scratch.write('saves.jsonl', '');
    scratch.write('home/template', template);
    for (let note = 0; note < noteCount; note++) scratch.write(`orchard/notes/${note}`, template);
    sh(scratch, `${identity}\n${commitAll}`);
  }

  get counts() {
    const calls = this.calls.all;
    const saved = { betweenTurns: 0, whileAgentThought: 0, atPermissionCard: 0, duringCall: 0 };
    for (const save of this.#saves) saved[kindOf(save, calls)]++;
    return {
      savedLines: this.#saves.length,
      saved,
      undoneButStored: this.#stored.size,
      commits: this.#commits.length,
    };
  }

  /** The temporary files of Holdfast's saves and undos. */
  get temporaryFiles(): string[] {
    const search = `find orchard home/.holdfast/worktrees -regex '.*/[.]holdfast-[0-9a-f]*[.]tmp.*' || true`;
    return sh(this.scratch, search, this.scratch.root).split('\n').slice(0, -1);
  }

  /** Whether an edit call was rewriting the file at some time in this span. */
  mayHaveRewritten(file: string, from: number, to: number): boolean {
    return this.calls.all.some(
      (call) => call.file === file && call.beganAt <= to && call.endedAt >= from,
    );
  }

  /** It runs in the app's main process, so that no turn begins between its look and its write. */
  save(subject: Subject, edit: Edit) {
    return subject.withDatabase(
      (all, { line, note, place, isInWorktree, isAtCard, project, log, queries }) => {
        if (globalThis.writingRequests > 0) return;
        const fs = process.getBuiltinModule('node:fs');
        const trees = all(`SELECT path FROM worktrees WHERE state = 'present'`);
        const folder = (isInWorktree && trees.at(-1)?.path) || project;
        const file = `${folder}/notes/${note}`;
        const turns = all(queries.runningTurns);
        const turnsHere = turns.filter(({ worktree }) => (worktree ?? project) === folder);
        const running = {
          isIdle: turns.length === 0 && all(queries.unclosedTurns).length === 0,
          isInTurn: turnsHere.length > 0,
          isInShellTurn: turnsHere.some(({ isShell }) => isShell),
        };
        const text = fs.readFileSync(file, 'utf8').replace(`line ${place}\n`, `$&${line}\n`);
        fs.writeFileSync(`${log}.file`, text);
        fs.renameSync(`${log}.file`, file);
        const at = performance.timeOrigin + performance.now();
        fs.appendFileSync(
          log,
          `${JSON.stringify({ folder, file, line, at, isAtCard, ...running })}\n`,
        );
      },
      {
        ...edit,
        project: this.scratch.project,
        log: this.#log,
        queries: { runningTurns, unclosedTurns },
      },
    );
  }

  /** Temporary files are skipped. An agent's stay among its turn's changes, and Holdfast's have their own rule. */
  checkFiles(worktrees: string[]) {
    const folders = [this.scratch.project, ...worktrees];
    const broken = folders
      .flatMap((folder) => ['notes', 'made'].map((name) => path.join(folder, name)))
      .filter((folder) => fs.existsSync(folder))
      .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
      .filter((file) => !/^\.(holdfast|scripted)-.*\.tmp/.test(path.basename(file)))
      .filter((file) => !isWhole(fs.readFileSync(file, 'utf8')));
    expect(broken, 'No file is half written').toEqual([]);

    const isThere = ({ file }) => folders.some((folder) => file.startsWith(`${folder}/`));
    const gone = this.#saves.filter(
      (save) => !isThere(save) || !fs.readFileSync(save.file, 'utf8').includes(`${save.line}\n`),
    );
    const calls = this.calls.all;
    const taken = gone
      .filter(isThere)
      .map((save) => ({ file: save.file, line: save.line, kind: kindOf(save, calls) }))
      .filter(({ kind }) => kind !== 'duringCall');
    expect(taken, 'An edit that was saved outside any call stays in its file').toEqual([]);
    const removed = gone.filter((save) => !mayBeOverwritten(save, calls)).map(({ line }) => line);
    this.#expectStored(removed.filter((line) => !this.#stored.has(line)));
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
