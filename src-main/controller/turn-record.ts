import { limits } from '#contract/limits';
import { setTimeout as delay } from 'node:timers/promises';
import type { Database } from '../database/database';
import { storageFailure } from '../database/storage-failure';
import type { PrivateRecord, ScriptedMessage } from '../runtimes/runtime';
import type { Continuities, Continuity } from '../sessions/continuities';
import type { TurnKey, Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';
import type { JournalEntry } from '../transcript/projection';
import type { Addressee } from './admission';
import type { Ending, TurnState } from './turn-state';

/** The sender's share of a turn's transactions. If one throws, that transaction is undone. */
export interface TurnHooks {
  dispatching(): void;
  /** False if the user has dismissed the message meanwhile. */
  received(): boolean;
  ended(ending: Ending): void;
}

export interface TurnRecordParts {
  readonly database: Database;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly continuities: Continuities;
}

const retryMs = 500;

/** The three synced transactions of a turn: dispatch, receipt and ending. */
export class TurnRecord {
  #isReceiptStored = false;
  #storedBytes = 0;
  /** The record of the agent that this turn's prompt brings up to date, and how far. */
  #caughtUp: { readonly before: Continuity; readonly seen: number } | undefined;

  constructor(
    private readonly parts: TurnRecordParts,
    private readonly turn: TurnKey,
    private readonly state: TurnState,
    private readonly hooks: TurnHooks,
  ) {}

  /** The turn has stored all that one turn may. */
  get isFull(): boolean {
    return this.#storedBytes > limits.turnBytes;
  }

  append(entries: readonly JournalEntry[]): void {
    this.#storedBytes += this.parts.journal.append(this.turn.sessionId, this.turn.id, entries);
  }

  /** Once this returns the message may leave; if it throws, it must not. */
  dispatch(
    { text, attachments, isSetUp }: ScriptedMessage,
    { agentId, catchesUp, isInProcess }: Addressee,
  ): void {
    const { database, turns, journal, continuities } = this.parts;
    const { sessionId } = this.turn;
    database.transaction('synced', () => {
      this.hooks.dispatching();
      this.append([{ type: 'message', text, attachments, isSetUp }]);
      const position = journal.lastSequence(sessionId);
      const before = agentId ? continuities.find(sessionId, agentId) : undefined;
      turns.dispatch(this.turn, position, agentId, before);

      if (before && catchesUp) this.#caughtUp = { before, seen: position };
      // Another process may have the briefing even with no receipt, and must not get it twice.
      if (!isInProcess) this.#markSeen();
    });
    this.state.markDispatched();
  }

  /** Applying it twice changes nothing. If it cannot be stored now, the ending stores it. */
  receive(): void {
    if (this.state.delivery !== 'unknown') return;
    this.state.markReceived();
    this.parts.database.transaction('synced', () => this.#storeReceipt());
  }

  /** A runtime's first record of its own is its receipt, so the two commit together. */
  remember(records: readonly PrivateRecord[]): void {
    this.parts.database.transaction('synced', () => {
      if (!this.#isReceiptStored) this.#markSeen();
      this.#storeReceipt();
      this.#storedBytes += this.parts.journal.appendPrivate(
        this.turn.sessionId,
        this.turn.id,
        records,
      );
    });
    this.state.markReceived();
  }

  /**
   * Stores the ending as soon as the disk allows. `onDelay` hears if that is not at once. Waiting mends
   * only a failure of the storage, so after any other the turn is ended without its last output.
   */
  async end(
    ending: Ending,
    output: readonly JournalEntry[],
    onDelay: (error: unknown) => void,
  ): Promise<void> {
    const { database, turns } = this.parts;
    const end = { outcome: ending.outcome, endedAt: Date.now() };
    const ways = [
      () => this.#storeEnding(ending, output),
      () => this.#storeEnding(ending, []),
      () => undefined,
    ];
    for (let attempt = 0; ways[0] && database.connection.open; attempt++) {
      const [alongside] = ways;
      try {
        return database.transaction('synced', () => turns.end(this.turn, end, alongside));
      } catch (error) {
        if (attempt === 0) onDelay(error);
        if (storageFailure(error)) await delay(retryMs, null, { ref: false });
        else ways.shift();
      }
    }
  }

  #storeEnding(ending: Ending, output: readonly JournalEntry[]): void {
    const { outcome, delivery, failure } = ending;
    if (this.state.delivery === 'received') this.#storeReceipt();
    if (delivery === 'refused') {
      this.append([...output, { type: 'withdrawal' }]);
      if (this.#caughtUp) this.parts.continuities.set(this.turn.sessionId, this.#caughtUp.before);
    } else if (delivery !== 'not-sent') {
      this.append([...output, { type: 'ending', outcome, text: failure?.message ?? '' }]);
    }
    this.hooks.ended(ending);
  }

  #markSeen(): void {
    if (!this.#caughtUp) return;
    const { before, seen } = this.#caughtUp;
    this.parts.continuities.set(this.turn.sessionId, { ...before, seen });
  }

  #storeReceipt(): void {
    if (this.#isReceiptStored) return;
    if (this.hooks.received()) this.append([{ type: 'receipt' }]);
    this.parts.database.afterCommit(() => (this.#isReceiptStored = true));
  }
}
