// Questions aside, and their rules. The built-in agent answers them, because Read only binds that agent.
import { expect } from '../support/app';
import type { ScriptedAgent } from '../../testing/scripted-agent';
import type { Subject } from './subject';

export const questionAside = 'Is this a question aside?';

/** A request to the model that holds the question. */
export interface HeardAside {
  /** False if the question was only in the history of another message. */
  readonly isAsked: boolean;
  isOpen: boolean;
}

export class Asides {
  constructor(
    private readonly agent: ScriptedAgent,
    private readonly heard: readonly HeardAside[],
  ) {}

  get counts() {
    return { questionsAside: this.heard.length };
  }

  get isAnswering(): boolean {
    return this.heard.some(({ isOpen }) => isOpen);
  }

  /** It asks through the bridge, because letters typed after `/btw` would join the question and not be kept. */
  async ask(subject: Subject) {
    const { sessionId, profile } = (await subject.shownFolder()) ?? {};
    if (!sessionId) return;
    await subject.inPage((request) => void window.holdfast.askAside(request), {
      asideId: crypto.randomUUID(),
      sessionId,
      profile: { ...JSON.parse(profile), agent: 'builtin', model: null },
      question: questionAside,
    });
  }

  async check(subject: Subject) {
    const { stored } = await subject.query({
      stored: `SELECT entry FROM journal WHERE instr(entry, '${questionAside}')`,
    });
    const told = [
      ...this.heard.filter(({ isAsked }) => !isAsked),
      ...this.agent.prompts.filter(({ prompt }) => JSON.stringify(prompt).includes(questionAside)),
    ];
    expect([...stored, ...told], 'A question aside stays out of its session').toEqual([]);
  }
}
