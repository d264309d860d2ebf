// Runs each session's queued operations as turns, one at a time, whether or not a window is open. Call
// `advance` after any change that may let a session's next message start.
//
// Invariant: a message is sent at most once. Only a `queued` message starts, and a message that may have
// arrived becomes `unknown`, never `queued`. A Stop, a failed turn or a restart holds the queue until the
// user continues. If starting a message cannot be stored, it stays queued and is retried.
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import type { Failure, Phase } from '#contract/operation';
import { defaultProfile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Log } from '../base/log';
import type { Controllers } from '../controller/controllers';
import type { Admission } from '../controller/dispatch/admission';
import { dispatchRequest, type Order, type SenderHooks } from '../controller/dispatch/dispatch';
import type { Turn } from '../controller/turn/turn';
import type { Ending } from '../controller/turn/turn-state';
import type { Database } from '../database/database';
import type { TurnOrigin } from '../runtimes/turn-origin';
import type { Catalog } from '../sessions/catalog';
import type { Continuities } from '../sessions/continuities';
import type { SessionLocks } from '../sessions/session-locks';
import type { Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';
import type { OperationRecord, OperationStore, Snapshot } from './operation-store';
import type { WorktreeSetUps } from './worktree-set-ups';

const retryMs = 1000;

type Remedies = Pick<Order, 'signInMethod' | 'startsAfresh'>;

interface DispatcherParts {
  readonly database: Database;
  readonly operations: OperationStore;
  readonly catalog: Catalog;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly admission: Admission;
  readonly continuities: Continuities;
  readonly controllers: Controllers;
  readonly locks: SessionLocks;
  readonly setUps: WorktreeSetUps;
  readonly log: Log;
}

export class Dispatcher {
  /** For each session, the ids of the messages that were queued at a Stop and are not yet stored as held. */
  readonly #toHold = new Map<string, Set<string>>();
  /** For each operation, the sign-in method or fresh start that the user chose with Retry. */
  readonly #remedies = new Map<string, Remedies>();
  #isPaused = false;

  constructor(private readonly parts: DispatcherParts) {}

  /**
   * After a restart, holds the unsent messages and marks those that were being sent as unknown. Messages
   * written by a newer version of Holdfast are left alone.
   */
  recover(): void {
    assert.equal(this.parts.controllers.runningTurns(), 0);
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

  /** Starts the session's next queued message, if there is one and the session is free. */
  advance(sessionId: string): void {
    if (!this.parts.database.connection.open) return;
    try {
      this.#holdCaught(sessionId);
      if (this.#isPaused || this.parts.controllers.find(sessionId)?.isBusy) return;
      const next = this.#queue(sessionId)[0];
      if (!next || next.editDraftId) return;

      const obstacle =
        this.parts.locks.released(sessionId) ?? this.parts.controllers.closing(sessionId);
      if (obstacle) void obstacle.then(() => this.advance(sessionId));
      else if (this.parts.catalog.find(sessionId)?.shelf === 'deleted') this.holdQueue(sessionId);
      else this.#startOrSetUp(next);
    } catch (error) {
      this.parts.log('Could not start the next message', error);
      setTimeout(() => this.advance(sessionId), retryMs).unref();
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
    this.#startSetUp(sessionId, command);
  }

  /** Stops the turn and holds the messages queued behind it, except the message whose id is `spared`. */
  stop(sessionId: string, turnId: string, spared?: string): void {
    const turn = this.runningTurn(sessionId);
    if (turn?.id !== turnId) throw new Refused('not_running', 'That turn has already ended.');

    // A second Stop must not hold a message that the user sent while the turn was stopping.
    const isFirst = turn.state.phase === 'working';
    turn.stop();
    if (!isFirst) return;
    const caught = this.#queue(sessionId).filter(({ id }) => id !== spared);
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
    for (const record of this.#queue(sessionId)) {
      this.parts.operations.update(record, { phase: 'held' });
    }
  }

  #queue(sessionId: string): OperationRecord[] {
    return this.parts.operations.inPhases(['queued'], sessionId).filter(({ snapshot }) => snapshot);
  }

  #holdCaught(sessionId: string): void {
    const caught = this.#toHold.get(sessionId);
    if (caught?.size) {
      this.parts.database.transaction('written', () => {
        for (const record of this.#queue(sessionId)) {
          if (caught.has(record.id)) this.parts.operations.update(record, { phase: 'held' });
        }
      });
    }
    this.#toHold.delete(sessionId);
  }

  #startOrSetUp(next: OperationRecord): void {
    const command = this.parts.setUps.owedBy(next.sessionId);
    if (command) this.#startSetUp(next.sessionId, command);
    else this.#start(next);
  }

  /** Runs a set-up as a turn with no operation. If it ends early, the messages behind it are held. */
  #startSetUp(sessionId: string, command: string): void {
    const { database, turns, setUps } = this.parts;
    const turn = { sessionId, id: randomUUID() };
    database.transaction('written', () => turns.begin(turn));
    const hooks: SenderHooks = {
      dispatching: () => setUps.noteStarted(sessionId),
      received: () => true,
      ended: ({ outcome, delivery, failure }) => {
        if (outcome === 'completed') setUps.noteSucceeded(sessionId);
        if (!failure) return;
        if (delivery === 'not-sent' || delivery === 'refused') this.#failNext(sessionId, failure);
        this.holdQueue(sessionId);
      },
    };
    const profile = { ...defaultProfile, permissionMode: 'ask', mcpServers: [] } as const;
    this.#run({ ...turn, origin: { kind: 'set-up', command }, operationId: null, profile, hooks });
  }

  /** Shows why a set-up could not start on the next queued message, where the user can press Retry. */
  #failNext(sessionId: string, failure: Failure): void {
    const { operations, journal } = this.parts;
    const [next] = this.#queue(sessionId);
    if (next && !next.editDraftId) {
      operations.update(operations.update(next, { phase: 'starting' }), {
        phase: 'failed',
        failure,
      });
    } else {
      journal.notice(sessionId, 'error', failure.message);
    }
  }

  #start(record: OperationRecord): void {
    const { id, sessionId, snapshot } = record;
    assert(snapshot, 'A message from a newer version of Holdfast must not run.');
    const turn = { sessionId, id: randomUUID() };
    const starting = this.parts.database.transaction('written', () => {
      this.parts.turns.begin(turn);
      return this.parts.operations.update(record, { phase: 'starting', failure: null });
    });

    const remedies = this.#remedies.get(id);
    this.#remedies.delete(id);
    this.#run({
      ...turn,
      operationId: id,
      origin: originOf(snapshot),
      profile: snapshot.profile,
      ...remedies,
      hooks: this.#hooksFor(starting),
    });
  }

  #run(order: Order): void {
    const { sessionId } = order;
    void this.parts.controllers
      .obtain(sessionId)
      .run(dispatchRequest(this.parts, order))
      .then(() => this.advance(sessionId));
  }

  #hooksFor(starting: OperationRecord): SenderHooks {
    const { operations, setUps } = this.parts;
    return {
      // This throws if the user removed the message first, because its revision has then changed.
      dispatching: () => {
        operations.update(starting, { phase: 'dispatching' });
        setUps.noteMessage(starting.sessionId);
      },
      received: () => operations.accept(starting.id),
      ended: (ending) => {
        const record = operations.get(starting.id);
        const isThisAttempt =
          record.phase === 'dispatching' || record.revision === starting.revision;
        if (isThisAttempt) {
          operations.update(record, { phase: phaseAfter(ending), failure: ending.failure });
        }
        // Any message still in `dispatching` was steered into this turn and never acknowledged.
        for (const steer of operations.inPhases(['dispatching'], record.sessionId)) {
          operations.update(steer, { phase: 'unknown' });
        }
        if (ending.failure) this.holdQueue(record.sessionId);
      },
    };
  }
}

function originOf({ text, attachments, script }: Snapshot): TurnOrigin {
  const message = { text, attachments };
  return script ? { kind: 'git', message, script } : { kind: 'message', message };
}

function phaseAfter({ delivery, outcome }: Ending): Phase {
  switch (delivery) {
    case 'not-sent':
      return outcome === 'stopped' ? 'held' : 'failed';
    case 'refused':
      return 'failed';
    case 'unknown':
      return 'unknown';
    case 'received':
      return 'accepted';
  }
}
