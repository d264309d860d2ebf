// The rule for work that the scripted agent begins by itself.
import { expect } from '../support/app';
import type { ScriptedAgent } from '../../testing/scripted-agent';
import type { Subject } from './subject';

/** The command of each wake-up ends with this comment. It runs only once Holdfast has permitted it. */
export const wakeUpMark = '# woke';

export class WakeUps {
  #judged = 0;

  constructor(private readonly agent: ScriptedAgent) {}

  get counts() {
    return { wakeUps: this.agent.seen('woke').length, wakeUpCommands: this.#commands.length };
  }

  /** Whether the agent with this pid is in the middle of a wake-up. */
  isAwake(pid: number | undefined): boolean {
    const count = (event) => this.agent.seen(event).filter((entry) => entry.pid === pid).length;
    return count('woke') > count('wake-over');
  }

  async check(subject: Subject) {
    const commands = this.#commands.slice(this.#judged);
    this.#judged += commands.length;
    const { turns } = await subject.query({
      turns: `SELECT startedAt, endedAt, outcome FROM turns WHERE agentId = 'scripted'`,
    });
    // A turn that a kill interrupted has no exact end. None of the agent's scripts lasts this long.
    const endOf = ({ startedAt, endedAt, outcome }) =>
      outcome === 'interrupted' ? startedAt + 30_000 : (endedAt ?? Infinity);
    const unseen = commands.filter(
      ({ announcedAt, at }) =>
        !turns.some((turn) => turn.startedAt <= at + 1 && announcedAt <= endOf(turn)),
    );
    expect(unseen, 'An agent that wakes by itself works only inside a turn').toEqual([]);
  }

  get #commands() {
    const announced = this.agent.seen('call-announced');
    return this.agent
      .seen('call-began')
      .filter(({ title }) => title.endsWith(wakeUpMark))
      .map(({ toolCallId, at }) => ({
        at,
        announcedAt: announced.find((call) => call.toolCallId === toolCallId).at,
      }));
  }
}
