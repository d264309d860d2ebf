// Where the kills fall. Each aim sets the scene, and then has the user act until the kill has struck.
import { setTimeout as delay } from 'node:timers/promises';
import type { Random } from '../../testing/random';
import { isAlive } from '../../testing/scratch';
import type { Agents } from './agents';
import { soon } from './controls';
import type { Features } from './features';
import type { Judge } from './judge';
import type { Subject } from './subject';
import type { User } from './user';

/** Only a kill of the app can cut these short. */
export const aimsAtWrites = ['undo', 'undo', 'save', 'update', 'merge'] as const;
export const aimsAtWork = [
  'chance',
  'chance',
  'files',
  'check',
  'wakeUp',
  'terminal',
  'timedMessage',
] as const;

/** Returns whether there was anything to kill. */
type Kill = () => boolean;

export class Aims {
  constructor(
    private readonly random: Random,
    private readonly user: User,
    private readonly judge: Judge,
    private readonly agents: Agents,
    private readonly features: Features,
  ) {}

  /** The kill falls among the user's actions, most often within a few milliseconds of one. */
  async chance(subject: Subject, kill: Kill) {
    await this.user.act(subject, 'send');
    // On a slow machine, the kills would otherwise all fall while an agent is starting.
    if (this.random.below(2)) await this.judge.dispatched(subject);
    return this.#actUntil(subject, delay(this.random.share() ** 3 * 600), kill);
  }

  /** The kill falls somewhere in a request that changes files, which is mostly before or after its writes. */
  async files(subject: Subject, kill: Kill) {
    // A turn that is about to be undone is one during which the user saves a file.
    await this.user.act(subject, this.random.pick(['editWhileAgentThinks', 'editAtCard']));
    await this.judge.settled(subject);
    const first = this.random.pick(['undo', 'undo', 'rewind', 'apply', 'archive']);
    const afterMs = this.random.share() * 250;
    const moment = soon(() => subject.writesFiles(), 40).then(() => delay(afterMs));
    return this.#actUntil(subject, moment, kill, first);
  }

  async check(subject: Subject, kill: Kill) {
    await this.judge.settled(subject);
    await this.features.checks.start(subject);
    return this.#actUntil(subject, delay(this.random.share() * 300), kill, 'edit');
  }

  async wakeUp(subject: Subject, kill: Kill) {
    await this.user.sendToScripted(subject, (text) => this.agents.wakeAfter(text));
    await soon(async () => this.features.wakeUps.isAwake(this.agents.livingPid), 150);
    return this.#actUntil(subject, delay(this.random.share() * 300), kill);
  }

  async terminal(subject: Subject, kill: Kill) {
    await this.user.act(subject, 'useTerminal');
    return this.#actUntil(subject, delay(this.random.share() * 300), kill);
  }

  /** The kill falls while the message waits, or around the time that it goes. */
  async timedMessage(subject: Subject, kill: Kill) {
    await this.user.act(subject, 'sendLater');
    return this.#actUntil(subject, delay(this.random.share() * 3000), kill);
  }

  async undo(subject: Subject, kill: Kill) {
    await this.user.sendToScripted(subject, (text) => this.agents.remakeOn(text));
    await this.judge.settled(subject);
    const action = this.random.pick(['undoLast', 'undoLast', 'rewindLast']);
    return this.#atWrite(subject, 1 + this.random.below(20), kill, () =>
      this.user.act(subject, action),
    );
  }

  save(subject: Subject, kill: Kill) {
    return this.#atWrite(subject, 1 + this.random.below(2), kill, () =>
      this.features.editor.edit(subject, true),
    );
  }

  update(subject: Subject, kill: Kill) {
    return this.#inLanding(subject, 'update', kill);
  }

  merge(subject: Subject, kill: Kill) {
    return this.#inLanding(subject, 'merge', kill);
  }

  /** What is under way, according to logs and processes outside the app. */
  get underWay() {
    const { terminals, checks, wakeUps, asides, timedMessages } = this.features;
    return {
      terminal: terminals.running.length > 0,
      check: !!checks.lastPid && isAlive(checks.lastPid),
      wakeUp: wakeUps.isAwake(this.agents.livingPid),
      timedMessage: timedMessages.isWaiting,
      aside: asides.isAnswering,
    };
  }

  async #inLanding(subject: Subject, kind: 'update' | 'merge', kill: Kill) {
    const { landings } = this.features;
    await this.user.useWorktree(subject);
    await soon(() => this.user.isInWorktree(subject));
    await this.judge.settled(subject);
    if (await landings.prepare(subject, kind)) {
      const isTrapped = this.random.below(5) > 0;
      if (isTrapped) landings.setTrap();
      await landings.start(subject);
      if (isTrapped) await soon(async () => landings.isGitTrapped, 250);
      else await this.judge.settled(subject);
    }
    return kill();
  }

  /** If the user's action comes to no such write, the kill follows the action. */
  async #atWrite(subject: Subject, count: number, kill: Kill, act: () => Promise<void>) {
    await subject.killAtWrite(count);
    try {
      await act();
      await soon(async () => !(await subject.writesFiles()), 250);
    } catch (error) {
      if (subject.process.signalCode !== 'SIGKILL') throw error;
    }
    kill();
    return true;
  }

  async #actUntil(subject: Subject, moment: Promise<unknown>, kill: Kill, first?: string) {
    let hasStruck = false;
    const strike = moment.then(() => ((hasStruck = true), kill()));
    try {
      await this.user.act(subject, first);
      while (!hasStruck) await this.user.act(subject);
    } catch (error) {
      if (!hasStruck) throw error;
    }
    return strike;
  }
}
