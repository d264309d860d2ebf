import type { Field } from '#contract/session';
import { sha256 } from '../../base/sha256';
import type { SessionPort } from '../runtime';
import type { Step } from './context';

const firstRepeats = 4;
/** A model can also loop through a cycle of two or three different steps. */
const longestCycle = 3;

const goOn = 'Let it go on';
const field: Field = {
  id: 'answer',
  name: 'What should happen?',
  type: 'one',
  required: true,
  initial: null,
  choices: [goOn, 'End the turn'].map((name) => ({ id: name, name })),
};

/** Notices a model that makes the same calls with the same results over and over, and asks the user. */
export class RepeatGuard {
  /** A hash of each step's calls and results since the user was last asked. */
  #steps: string[] = [];
  #repeats = firstRepeats;

  constructor(private readonly port: SessionPort) {}

  /** Call this after each step that made tool calls. Returns false if the turn should end. */
  async allowsMore({ calls }: Step): Promise<boolean> {
    this.#steps.push(
      sha256(JSON.stringify(calls.map(({ name, input, result }) => [name, input, result.text]))),
    );
    if (!this.#isRepeating()) return true;

    const names = [...new Set(calls.map(({ name }) => name))].join(', ');
    const what = `has repeated itself ${this.#repeats} times (${names}), with the same result each time`;
    const message = `The model ${what}.`;
    const answer = await this.port.ask({ kind: 'question', message, fields: [field], url: null });

    // The model may be polling for something, so allow more repeats before asking again.
    this.#steps = [];
    this.#repeats *= 4;
    if (answer?.kind === 'values' && answer.values.answer === goOn) return true;
    if (answer) {
      this.port.emit({
        type: 'notice',
        severity: 'warning',
        text: `You ended the turn: the model ${what}.`,
      });
    }
    return false;
  }

  #isRepeating(): boolean {
    for (let cycle = 1; cycle <= longestCycle; cycle++) {
      const last = this.#steps.slice(-cycle * this.#repeats);
      const isWhole = last.length === cycle * this.#repeats;
      if (isWhole && last.every((step, index) => step === last[index % cycle])) return true;
    }
    return false;
  }
}
