// The user's work in the Files tab, and the rules for unsaved edits and saves.
import fs from 'node:fs';
import { expect } from '../support/app';
import type { Random } from '../../testing/random';
import { click, confirm, hasFocus, paste, press, replaceText, soon } from './controls';
import { lineCount, noteCount, type Repository } from './repository';
import type { Subject } from './subject';
import type { Acknowledgements } from './witness';

const field = '[aria-label="File editor"]';

const linesIn = (splices): string[] => JSON.stringify(splices).match(/editor \d+/g) ?? [];

export class Editor {
  #lastLine = 0;

  constructor(
    private readonly random: Random,
    private readonly repository: Repository,
    private readonly acknowledgements: Acknowledgements,
  ) {}

  get counts() {
    return { editorLines: this.#keptLines.size, editorSaves: this.#saves.length };
  }

  /** Adds a line to a note. A line that is not saved now goes with the note's next save. */
  async edit(subject: Subject, saves = this.random.below(3) > 0) {
    const path = `notes/${this.random.below(noteCount)}`;
    const query = `${path}:${1 + this.random.below(lineCount)}`;
    await press(subject, 'P', ['control']);
    if (!(await soon(() => replaceText(subject, '[role="dialog"] input', query), 50))) return;
    if (!(await soon(() => click(subject, '[role="option"]', `^${path}$`), 50))) return;
    if (
      !(await soon(() =>
        hasFocus(subject, `body:has([role="group"][aria-label="${path}"]) ${field}`),
      ))
    ) {
      return;
    }
    await press(subject, 'Home');
    await paste(subject, field, `editor ${++this.#lastLine}\n`);
    if (!saves) return;

    const answers = () => this.acknowledgements.of('saveFile').length;
    const before = answers();
    await press(subject, 'S', ['control']);
    // The page is asked too, so that the wait ends when the app does.
    await soon(async () => (await subject.composer()) === null || answers() > before);
    // Another writer has added a line at the same place.
    if (await click(subject, '[role="dialog"] button', '^Keep both$')) await confirm(subject);
  }

  async check(subject: Subject, { isUndoCut }) {
    // The edits are read first, because an edit is dropped only after its save.
    const { edits } = await subject.query({ edits: 'SELECT splices FROM file_edits' });
    const found = new Set([...linesIn(edits), ...this.#saves.flatMap(({ lines }) => lines)]);
    // A kill can fall between a save's write and its reply.
    const lost = [...this.#keptLines].filter(([line]) => !found.has(line));
    const isOnDisk = (line, file) =>
      !fs.existsSync(file) || fs.readFileSync(file, 'utf8').includes(`${line}\n`);
    expect(
      lost.filter(([line, file]) => !isOnDisk(line, file)),
      'An unsaved edit is kept',
    ).toEqual([]);

    const undone = this.#saves.flatMap(({ lines, file, from, to }) =>
      lines.filter(
        (line) => !isOnDisk(line, file) && !this.repository.mayHaveRewritten(file, from, to),
      ),
    );
    expect(undone, 'A line that was saved in the editor stays in its file').toEqual([]);

    if (isUndoCut) return;
    await expect
      .poll(() => this.repository.temporaryFiles, 'A save leaves no temporary file')
      .toEqual([]);
  }

  /** The file of each line that main has acknowledged as part of an unsaved edit. */
  get #keptLines(): Map<string, string> {
    const kept = this.acknowledgements.of('keepFileEdit').filter(({ result }) => result);
    return new Map(
      kept.flatMap(({ payload, folder }) =>
        linesIn(payload.splices).map((line) => [line, `${folder.path}/${payload.path}`]),
      ),
    );
  }

  get #saves() {
    return this.acknowledgements
      .of('saveFile')
      .filter(({ result }) => result.kind === 'saved')
      .map(({ payload, folder, askedAt, at }) => ({
        lines: linesIn(payload.splices),
        file: `${folder.path}/${payload.path}`,
        from: askedAt,
        to: at,
      }));
  }
}
