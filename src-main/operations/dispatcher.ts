// Runs each session's queued operations as turns, one at a time, whether or not a window is open. Call
// `advance` after any change that may let a session's next message start.
//
// Invariant: a message is sent at most once. Only a `queued` message starts, and a message that may have
// arrived becomes `unknown`, never `queued`. A Stop, a failed turn or a restart holds the queue until the
// user continues. If starting a message cannot be stored, it stays queued and is retried.
import assert from 'node:assert';
import { isLimitResume } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { PendingWakeUp } from '../controller/live-runtime';
import type { Turn } from '../controller/turn/turn';
import type { TurnRequest } from '../controller/turn/turn-request';
import { viewOf, type OperationRecord } from './operation-store';
import { beginMessageTurn, beginSetUpTurn, beginWakeUpTurn, type Remedies } from './turn-requests';
import { WakeUps, type DispatcherParts } from './wake-ups';

/**
 * How often a session is checked again while its next message has to wait. One long timer would be wrong
 * after a suspend or a change of the clock, because timers do not follow the wall clock.
 */
const recheckMs = 1000;

export class Dispatcher {
  /** For each session, the ids of the messages that were queued at a Stop and are not yet stored as held. */
  readonly #toHold = new Map<string, Set<string>>();
  /** For each operation, the sign-in method or fresh start that the user chose with Retry. */
  readonly #remedies = new Map<string, Remedies>();
  readonly #rechecks = new Map<string, NodeJS.Timeout>();
  readonly #wakeUps: WakeUps;
  #isPaused = false;

  constructor(private readonly parts: DispatcherParts) {
    this.#wakeUps = new WakeUps(parts);
  }

  /**
   * After a restart, holds the unsent messages and marks those that were being sent as unknown. Messages
   * written by a newer version of Holdfast are left alone.
   */
  recover(): void {
    assert.equal(this.parts.controllers.runningTurns().length, 0);
    for (const record of this.parts.operations.inPhases(['queued', 'starting', 'dispatching'])) {
      if (!record.snapshot) continue;
      this.parts.operations.update(record, {
        phase: record.phase === 'dispatching' ? 'unknown' : 'held',
      });
    }
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    for (const { sessionId } of this.parts.operations.inPhases(['queued'])) this.advance(sessionId);
  }

  remedyNextAttempt(operationId: string, remedies: Remedies): void {
    this.#remedies.set(operationId, remedies);
  }

  wake(sessionId: string, wakeUp: PendingWakeUp): void {
    this.#wakeUps.add(sessionId, wakeUp);
    this.advance(sessionId);
  }

  /** Starts the session's next turn, if one is due and the session is free. */
  advance(sessionId: string): void {
    const { database, controllers, locks, catalog } = this.parts;
    if (!database.connection.open) return;
    try {
      this.#holdCaught(sessionId);
      if (controllers.find(sessionId)?.isBusy) return;
      // An agent that is already working gets its turn even while the user is asked about quitting.
      const wakeUp = this.#wakeUps.take(sessionId);
      if (wakeUp) return this.#startWakeUp(sessionId, wakeUp);
      const next = !this.#isPaused && this.#nextDue(sessionId);
      if (!next || next.editDraftId) return;
      // A check never blocks a git action.
      if (!next.snapshot?.script && this.parts.checks.holdsQueue(sessionId)) return;

      const obstacle = locks.released(sessionId) ?? controllers.closing(sessionId);
      if (obstacle) void obstacle.then(() => this.advance(sessionId));
      else if (catalog.find(sessionId)?.shelf === 'deleted') this.holdQueue(sessionId);
      else this.#startOrSetUp(next);
    } catch (error) {
      this.parts.log('Could not start the next message', error);
      this.#recheckSoon(sessionId);
    }
  }

  /** Runs a worktree's set-up command when the user asks for it. */
  setUp(sessionId: string): void {
    const { controllers, locks, setUps } = this.parts;
    const command = setUps.commandFor(sessionId);
    if (!command) {
      throw new Refused('invalid', 'This project has no set-up command. Add one in Settings.');
    }
    const isBusy =
      locks.released(sessionId) ??
      controllers.closing(sessionId) ??
      controllers.find(sessionId)?.isBusy;
    if (isBusy || this.#isPaused) {
      throw new Refused('conflict', 'A turn is running. Wait for it, or stop it.');
    }
    void this.#run(beginSetUpTurn(this.parts, sessionId, command));
  }

  /** Stops the turn and holds the messages queued behind it, except the message whose id is `spared`. */
  stop(sessionId: string, turnId: string, spared?: string): void {
    const turn = this.runningTurn(sessionId);
    if (turn?.id !== turnId) throw new Refused('not_running', 'That turn has already ended.');

    // A second Stop must not hold a message that the user sent while the turn was stopping.
    const isFirst = turn.state.phase === 'working';
    turn.stop();
    this.#wakeUps.cancel(sessionId);
    if (!isFirst) return;
    const caught = this.parts.operations.queueOf(sessionId).filter(({ id }) => id !== spared);
    this.#toHold.set(sessionId, new Set(caught.map(({ id }) => id)));
    this.advance(sessionId);
  }

  runningTurn(sessionId: string): Turn | undefined {
    return this.parts.controllers.find(sessionId)?.turn;
  }

  turnOf({ id, sessionId }: OperationRecord): Turn | undefined {
    const turn = this.runningTurn(sessionId);
    return turn?.request.operationId === id ? turn : undefined;
  }

  holdQueue(sessionId: string): void {
    this.parts.operations.holdQueue(sessionId);
  }

  /** Ends the session's check, its bisect, and its loop of fix attempts. */
  endChecks(sessionId: string): void {
    this.parts.checks.endFor(sessionId);
  }

  /**
   * The first queued message that is due. Later messages overtake a "Send later" message, but wait
   * behind a resume after a usage limit.
   */
  #nextDue(sessionId: string): OperationRecord | undefined {
    for (const record of this.parts.operations.queueOf(sessionId)) {
      const isResume = isLimitResume(viewOf(record));
      const isDue = (record.notBefore ?? 0) <= Date.now();
      if (isDue && !(isResume && this.#isAccountResuming(record))) return record;
      this.#recheckSoon(sessionId);
      if (isResume) break;
    }
    return undefined;
  }

  /**
   * Sessions that share an account resume one after another, or they would use up the new allowance
   * together and none might finish. A turn that waits for the user does not hold up the others.
   */
  #isAccountResuming({ snapshot }: OperationRecord): boolean {
    const { controllers, operations } = this.parts;
    return controllers
      .runningTurns()
      .some(
        ({ request: { operationId, profile }, asks }) =>
          operationId !== null &&
          profile.agent === snapshot?.profile.agent &&
          asks.waiting.length === 0 &&
          isLimitResume(viewOf(operations.get(operationId))),
      );
  }

  #recheckSoon(sessionId: string): void {
    const recheck = (): void => {
      this.#rechecks.delete(sessionId);
      this.advance(sessionId);
    };
    if (!this.#rechecks.has(sessionId)) {
      this.#rechecks.set(sessionId, setTimeout(recheck, recheckMs).unref());
    }
  }

  #holdCaught(sessionId: string): void {
    const caught = this.#toHold.get(sessionId);
    if (caught?.size) {
      this.parts.database.transaction('written', () => {
        for (const record of this.parts.operations.queueOf(sessionId)) {
          if (caught.has(record.id)) this.parts.operations.update(record, { phase: 'held' });
        }
      });
    }
    this.#toHold.delete(sessionId);
  }

  #startOrSetUp(next: OperationRecord): void {
    const command = this.parts.setUps.owedBy(next.sessionId);
    if (command) return void this.#run(beginSetUpTurn(this.parts, next.sessionId, command));
    const request = beginMessageTurn(this.parts, next, this.#remedies.get(next.id));
    this.#remedies.delete(next.id);
    void this.#run(request);
  }

  /** If the turn cannot be stored, the agent is cancelled, because it must not work without a record. */
  #startWakeUp(sessionId: string, wakeUp: PendingWakeUp): void {
    try {
      void this.#run(beginWakeUpTurn(this.parts, sessionId, wakeUp));
    } catch (error) {
      wakeUp.cancel();
      throw error;
    }
  }

  async #run(request: TurnRequest): Promise<void> {
    const { controllers, checks, log } = this.parts;
    const observe = (tell: () => void): void => {
      try {
        tell();
      } catch (error) {
        log('Could not follow a turn for its check', error);
      }
    };
    observe(() => checks.turnBegins(request));
    await controllers.obtain(request.sessionId).run(request);
    observe(() => checks.turnEnded(request));
    this.advance(request.sessionId);
    this.parts.afterTurn(request.sessionId);
  }
}
