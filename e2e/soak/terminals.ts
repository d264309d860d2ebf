// The user's work in terminals, and the rules for their processes and tabs.
import fs from 'node:fs';
import { expect } from '../support/app';
import { isAlive, type Scratch } from '../../testing/scratch';
import { hasFocus, paste, press, soon } from './controls';
import type { Subject } from './subject';
import type { Acknowledgements } from './witness';

const field = '.xterm-helper-textarea';

export class Terminals {
  readonly #log: string;
  #lastCommand = 0;
  /** How many of the logged commands belong to earlier launches of the app. */
  #earlier = 0;

  constructor(
    private readonly scratch: Scratch,
    private readonly acknowledgements: Acknowledgements,
  ) {
    this.#log = scratch.write('home/terminal.log', '');
  }

  get counts() {
    return { terminalCommands: this.#commands.length };
  }

  /** The processes that this launch's terminals have started, and that still run. */
  get running(): number[] {
    return this.#commands
      .slice(this.#earlier)
      .map(({ pid }) => pid)
      .filter(isAlive);
  }

  /** The command ignores a hang-up and leaves its shell's process session, so closing the terminal does not end it. */
  async run(subject: Subject) {
    const number = ++this.#lastCommand;
    const script = `echo ${number} $$ >> ~/terminal.log; exec sleep 600`;
    await press(subject, '`', ['control']);
    if (!(await soon(() => hasFocus(subject, field)))) return;
    await soon(() =>
      subject.inPage(() => /[$#]/.test(document.querySelector('.xterm-rows')?.textContent)),
    );
    await paste(subject, field, `seq 300; setsid nohup sh -c '${script}' > /dev/null 2>&1 &`);
    await press(subject, 'Enter');
    await soon(async () => this.#commands.some((command) => command.number === number), 50);
    await press(subject, '`', ['control']);
  }

  async checkEnded(withinMs: number) {
    await expect
      .poll(() => this.running, {
        message: 'No terminal process outlives the app',
        timeout: withinMs,
        intervals: [20],
      })
      .toEqual([]);
    this.#earlier = this.#commands.length;
  }

  async check(subject: Subject) {
    const numbers = this.#commands.map(({ number }) => number);
    expect(numbers, 'No terminal command runs again').toEqual([...new Set(numbers)]);

    // A worktree's terminals are closed when the worktree is archived, so only the project's must stay.
    const opened = this.acknowledgements.of('openShell');
    const { tabs } = await subject.query({ tabs: 'SELECT id FROM terminals' });
    const lost = opened
      .filter(({ folder }) => folder.path === this.scratch.project)
      .map(({ payload }) => payload.terminalId)
      .filter((terminalId) => !tabs.some(({ id }) => id === terminalId));
    expect(lost, 'A terminal’s tab is kept').toEqual([]);
  }

  get #commands() {
    const lines = fs.readFileSync(this.#log, 'utf8').split('\n').slice(0, -1);
    return lines
      .map((line) => line.split(' ').map(Number))
      .map(([number, pid]) => ({ number, pid }));
  }
}
