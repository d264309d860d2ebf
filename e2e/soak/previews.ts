// The Preview tab, on a page that the soak serves itself, and the rule for its address.
import { expect } from '../support/app';
import { press, replaceText, soon } from './controls';
import type { Subject } from './subject';
import type { Acknowledgements } from './witness';

const field = '[aria-label="Address"]';

const numberIn = (address = ''): number => Number(/visit-(\d+)/.exec(address)?.[1] ?? 0);

export class Previews {
  #lastVisit = 0;

  constructor(
    private readonly port: number,
    private readonly project: string,
    private readonly acknowledgements: Acknowledgements,
  ) {}

  get counts() {
    return { previewVisits: this.acknowledgements.of('goToAddress').length };
  }

  async visit(subject: Subject) {
    const address = `http://127.0.0.1:${this.port}/visit-${++this.#lastVisit}`;
    await press(subject, 'B', ['control', 'shift']);
    if (!(await soon(() => replaceText(subject, field, address), 50))) return;
    await subject.inPage((wanted) => document.querySelector(wanted)?.form.requestSubmit(), field);
  }

  /** A worktree's address goes with the worktree, so only the project's must stay. */
  async check(subject: Subject) {
    const last = this.acknowledgements
      .of('goToAddress')
      .findLast(({ folder }) => folder.path === this.project);
    if (!last) return;
    const stored = `SELECT address FROM previews WHERE folderId = '${last.folder.id}'`;
    await expect
      .poll(
        async () => numberIn((await subject.query({ stored })).stored[0]?.address),
        'A preview keeps its address',
      )
      .toBeGreaterThanOrEqual(numberIn(last.payload.address));
  }
}
