// Removes the temporary files that a crash leaves in the user's folders.
//
// A file is replaced by renaming a temporary file over it, and a leftover would show in `git
// status` and get committed. So each temporary file's path is recorded in a note in the data folder
// for as long as the file can exist.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Log } from '../base/log';
import { linkPathFor } from './local-swap';

const temporaryName = /^\.holdfast-[\da-f-]+\.tmp$/;

export class TemporaryFiles {
  readonly #notes: string;

  constructor(dataFolder: string) {
    this.#notes = path.join(dataFolder, 'temporary-files');
  }

  /** `work` may create `temporary`, and removes it before it ends. */
  async during<Value>(temporary: string, work: () => Promise<Value>): Promise<Value> {
    const note = path.join(this.#notes, randomUUID());
    // The user's file can still be saved when the data folder's disk is full, so the note is optional.
    await fs.promises
      .mkdir(this.#notes, { recursive: true, mode: 0o700 })
      .then(() => fs.promises.writeFile(note, temporary))
      .catch(() => undefined);
    try {
      return await work();
    } finally {
      await fs.promises.rm(note, { force: true }).catch(() => undefined);
    }
  }

  /** Call it at launch, before anything is written or a checkpoint is taken. */
  removeLeftovers(log: Log): void {
    for (const name of fs.existsSync(this.#notes) ? fs.readdirSync(this.#notes) : []) {
      const note = path.join(this.#notes, name);
      try {
        const temporary = fs.readFileSync(note, 'utf8');
        // A truncated note could name some other file, which must not be deleted.
        const isWhole = temporaryName.test(path.basename(temporary));
        const leftovers = isWhole ? [temporary, linkPathFor(temporary)] : [];
        for (const file of [...leftovers, note]) fs.rmSync(file, { force: true });
      } catch (error) {
        log('Could not remove a temporary file', error);
      }
    }
  }
}
