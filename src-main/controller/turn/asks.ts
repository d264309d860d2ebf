import { randomUUID } from 'node:crypto';
import { Refused } from '#contract/reply';
import {
  optionOfKind,
  type Answer,
  type Ask,
  type PermissionAsk,
  type QuestionAsk,
} from '#contract/session';

/** Each new request resends the whole list to the page, so requests beyond this limit are cancelled. */
const asksAtOnce = 100;

/** The permission requests and questions that await the user. They survive a reload of the page. */
export class Asks {
  readonly #waiting = new Map<string, { ask: Ask; settle: (answer: Answer | null) => void }>();
  #isClosed = false;

  constructor(private readonly onChange: () => void) {}

  get waiting(): Ask[] {
    return [...this.#waiting.values()].map(({ ask }) => ask);
  }

  ask(
    request: PermissionAsk | QuestionAsk,
    withdrawn?: AbortSignal,
    id: string = randomUUID(),
  ): Promise<Answer | null> {
    const isFull = this.#waiting.size >= asksAtOnce;
    if (this.#isClosed || isFull || withdrawn?.aborted) return Promise.resolve(null);
    return new Promise((resolve) => {
      const settle = (answer: Answer | null): void => {
        if (!this.#waiting.delete(id)) return;
        resolve(answer);
        this.onChange();
      };
      withdrawn?.addEventListener('abort', () => settle(null), { once: true });
      this.#waiting.set(id, { ask: { ...request, id }, settle });
      this.onChange();
    });
  }

  /** Replaces what a request shows, if the request is still waiting. */
  revise(askId: string, request: PermissionAsk): void {
    const waiting = this.#waiting.get(askId);
    if (!waiting) return;
    waiting.ask = { ...request, id: askId };
    this.onChange();
  }

  answer(askId: string, answer: Answer): void {
    const waiting = this.#waiting.get(askId);
    if (!waiting) throw noLongerWaiting();
    const { ask } = waiting;
    const fits =
      ask.kind === 'permission'
        ? answer.kind === 'option' && ask.options.some(({ id }) => id === answer.optionId)
        : answer.kind !== 'option';
    if (!fits) throw new Refused('invalid', 'That is not one of the possible answers.');
    waiting.settle(answer);
  }

  /** Answers a permission request with its "reject once" option, if the request is still waiting. */
  reject(askId: string): void {
    const waiting = this.#waiting.get(askId);
    const option = waiting?.ask.kind === 'permission' && optionOfKind(waiting.ask, 'reject_once');
    if (option) waiting.settle({ kind: 'option', optionId: option.id });
  }

  /** Cancels every waiting request and all later requests. */
  close(): void {
    this.#isClosed = true;
    for (const { settle } of [...this.#waiting.values()]) settle(null);
  }
}

export function noLongerWaiting(): Refused {
  return new Refused('not_running', 'The agent is no longer waiting for that answer.');
}
