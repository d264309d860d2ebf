import { randomUUID } from 'node:crypto';
import type { Phase } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Log } from '../base/log';
import type { Controllers } from '../controller/controllers';
import type { Turn, TurnRequest } from '../controller/turn';
import type { TurnHooks } from '../controller/turn-record';
import type { Ending } from '../controller/turn-state';
import type { Database } from '../database/database';
import type { Catalog } from '../sessions/catalog';
import type { SessionLocks } from '../sessions/session-locks';
import type { Turns } from '../sessions/turns';
import { ceilingOf, type OperationRecord, type OperationStore } from './operation-store';

const retryMs = 1000;

type Remedies = Pick<TurnRequest, 'signInMethod' | 'startsAfresh'>;

/** Takes each session's queued operations to its controller, one at a time, whatever is on screen. */
export class Dispatcher {
  /** By session: what a Stop caught in the queue, until that can be written down. */
  readonly #toHold = new Map<string, Set<string>>();
  /** By operation: what the user chose for its next attempt. */
  readonly #remedies = new Map<string, Remedies>();
  #isPaused = false;

  constructor(
    private readonly database: Database,
    private readonly operations: OperationStore,
    private readonly catalog: Catalog,
    private readonly turns: Turns,
    private readonly controllers: Controllers,
    private readonly locks: SessionLocks,
    private readonly log: Log,
  ) {}

  /** After a restart nothing is sent by itself. A newer version's message is left as it is. */
  recover(): void {
    for (const record of this.operations.inPhases(['queued', 'starting', 'dispatching'])) {
      if (!record.snapshot) continue;
      this.operations.update(record, {
        phase: record.phase === 'dispatching' ? 'unknown' : 'held',
      });
    }
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    for (const { sessionId } of this.operations.inPhases(['queued'])) this.advance(sessionId);
  }

  remedyNextAttempt(operationId: string, remedies: Remedies): void {
    this.#remedies.set(operationId, remedies);
  }

  /** Starts the session's next message, if it has one and is free. */
  advance(sessionId: string): void {
    if (!this.database.connection.open) return;
    try {
      this.#holdCaught(sessionId);
      if (this.#isPaused || this.controllers.find(sessionId)?.isBusy) return;
      const next = this.#queue(sessionId)[0];
      if (!next || next.editDraftId) return;

      const obstacle = this.locks.released(sessionId) ?? this.controllers.closing(sessionId);
      if (obstacle) void obstacle.then(() => this.advance(sessionId));
      else if (this.catalog.find(sessionId)?.shelf === 'deleted') this.holdQueue(sessionId);
      else this.#start(next);
    } catch (error) {
      this.log('Could not start the next message', error);
      setTimeout(() => this.advance(sessionId), retryMs).unref();
    }
  }

  /** Stops the named turn, and holds what is queued behind it, except `spared`. */
  stop(sessionId: string, turnId: string, spared?: string): void {
    const turn = this.runningTurn(sessionId);
    if (turn?.id !== turnId) throw new Refused('not_running', 'That turn has already ended.');

    // Pressing Stop again must not catch a message that was sent while stopping.
    const isFirst = turn.state.phase === 'working';
    turn.stop();
    if (!isFirst) return;
    const caught = this.#queue(sessionId).filter(({ id }) => id !== spared);
    this.#toHold.set(sessionId, new Set(caught.map(({ id }) => id)));
    this.advance(sessionId);
  }

  runningTurn(sessionId: string): Turn | undefined {
    return this.controllers.find(sessionId)?.turn;
  }

  /** The turn that is carrying this operation, if one is. */
  turnOf({ id, sessionId }: OperationRecord): Turn | undefined {
    const turn = this.runningTurn(sessionId);
    return turn?.request.operationId === id ? turn : undefined;
  }

  holdQueue(sessionId: string): void {
    for (const record of this.#queue(sessionId)) this.operations.update(record, { phase: 'held' });
  }

  #queue(sessionId: string): OperationRecord[] {
    return this.operations.inPhases(['queued'], sessionId).filter(({ snapshot }) => snapshot);
  }

  #holdCaught(sessionId: string): void {
    const caught = this.#toHold.get(sessionId);
    if (caught?.size) {
      this.database.transaction('written', () => {
        for (const record of this.#queue(sessionId)) {
          if (caught.has(record.id)) this.operations.update(record, { phase: 'held' });
        }
      });
    }
    this.#toHold.delete(sessionId);
  }

  #start(record: OperationRecord): void {
    const { id, sessionId, snapshot } = record;
    if (!snapshot) return;
    const turn = { sessionId, id: randomUUID() };
    const starting = this.database.transaction('written', () => {
      this.turns.begin(turn);
      return this.operations.update(record, { phase: 'starting', failure: null });
    });

    const remedies = this.#remedies.get(id);
    this.#remedies.delete(id);
    const request = {
      ...turn,
      operationId: id,
      message: snapshot,
      profile: snapshot.profile,
      ceiling: ceilingOf(snapshot),
      ...remedies,
    };
    void this.controllers
      .obtain(sessionId)
      .run({ ...request, hooks: this.#hooksFor(starting) })
      .then(() => this.advance(sessionId));
  }

  #hooksFor(starting: OperationRecord): TurnHooks {
    const { operations } = this;
    return {
      // This throws if a Remove got in first.
      dispatching: () => void operations.update(starting, { phase: 'dispatching' }),
      received: () => operations.accept(starting.id),
      ended: (ending) => {
        const record = operations.get(starting.id);
        const isThisAttempt =
          record.phase === 'dispatching' || record.revision === starting.revision;
        if (isThisAttempt) {
          operations.update(record, { phase: phaseAfter(ending), failure: ending.failure });
        }
        // These are steers that left and got no answer.
        for (const steer of operations.inPhases(['dispatching'], record.sessionId)) {
          operations.update(steer, { phase: 'unknown' });
        }
        if (ending.failure) this.holdQueue(record.sessionId);
      },
    };
  }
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
