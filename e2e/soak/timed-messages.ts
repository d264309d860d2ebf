// Send later, and the rule for when such a message may go. The judge holds it to going once, like any other.
import { expect } from '../support/app';
import type { Random } from '../../testing/random';
import type { Agents } from './agents';
import { click, soon } from './controls';
import type { Subject } from './subject';
import type { Acknowledgements } from './witness';

export class TimedMessages {
  constructor(
    private readonly random: Random,
    private readonly agents: Agents,
    private readonly acknowledgements: Acknowledgements,
  ) {}

  get counts() {
    const arrived = this.#messages.filter(({ arrivedAt }) => arrivedAt);
    return { timedMessages: this.#messages.length, timedArrived: arrived.length };
  }

  /** Whether a message that main has acknowledged is still waiting for its time. */
  get isWaiting(): boolean {
    return this.acknowledgements.of('begin').at(-1)?.payload.notBefore > Date.now();
  }

  /** The dialog takes whole minutes. The soak cannot wait so long, so it has the form take seconds too. */
  async send(subject: Subject) {
    if (!(await soon(() => click(subject, 'button:enabled', '^Send later$'), 10))) return;
    const fill = (waitMs) => {
      const field = document.querySelector('[role="dialog"] [type="datetime-local"]');
      if (!field) return false;
      const localTime = Date.now() + waitMs - new Date().getTimezoneOffset() * 60_000;
      const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
      set.call(field, new Date(localTime).toISOString().slice(0, 19));
      field.form.noValidate = true;
      return field.dispatchEvent(new Event('input', { bubbles: true }));
    };
    const waitMs = 1500 + this.random.below(1500);
    if (await soon(() => subject.inPage(fill, waitMs), 50)) {
      await click(subject, '[role="dialog"] [type="submit"]', '^Queue');
    }
  }

  check() {
    const early = this.#messages.filter(({ notBefore, arrivedAt }) => arrivedAt < notBefore);
    expect(early, 'A timed message does not go early').toEqual([]);
  }

  get #messages() {
    const { deliveries } = this.agents;
    return this.acknowledgements.of('begin').map(({ payload: { notBefore }, result }) => {
      // The last letter was typed for this message, so no earlier message has it.
      const letter = result.operation.message.text.at(-1);
      const arrivedAt = deliveries.find(({ typed }) => typed.includes(letter))?.at;
      return { letter, notBefore, arrivedAt };
    });
  }
}
