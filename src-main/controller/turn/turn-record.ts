import { limits } from '#contract/limits';
import { setTimeout as delay } from 'node:timers/promises';
import type { Database } from '../../database/database';
import { storageFailure } from '../../database/storage-failure';
import type { PrivateRecord } from '../../runtimes/runtime';
import type { TurnOrigin } from '../../runtimes/turn-origin';
import type { Continuities } from '../../sessions/continuities';
import type { Turns } from '../../sessions/turns';
import type { Journal } from '../../transcript/journal';
import type { JournalEntry } from '../../transcript/projection';
import type { TurnRequest } from './turn-request';
import type { Ending, TurnState } from './turn-state';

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

  constructor(
    private readonly parts: TurnRecordParts,
    private readonly turn: TurnRequest,
    private readonly state: TurnState,
  ) {}

  /** The turn has stored all that one turn may. */
  get isFull(): boolean {
    return this.#storedBytes > limits.turnBytes;
  }

  append(entries: readonly JournalEntry[]): void {
    this.#storedBytes += this.parts.journal.append(this.turn.sessionId, this.turn.id, entries);
  }

  /** Once this returns the message may leave; if it throws, it must not. */
  open(agentId: string | null): void {
    const { database, turns, journal, continuities } = this.parts;
    const { sessionId, origin, hooks } = this.turn;
    database.transaction('synced', () => {
      this.append([openingOf(origin)]);
      const position = journal.lastSequence(sessionId);
      const before = agentId ? continuities.find(sessionId, agentId) : undefined;
      turns.dispatch(this.turn, position, agentId, before);
      hooks.opened(position, before);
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
    } else if (delivery !== 'not-sent') {
      this.append([...output, { type: 'ending', outcome, text: failure?.message ?? '' }]);
    }
    this.turn.hooks.ended(ending);
  }

  #storeReceipt(): void {
    if (this.#isReceiptStored) return;
    if (this.turn.hooks.received()) this.append([{ type: 'receipt' }]);
    this.parts.database.afterCommit(() => (this.#isReceiptStored = true));
  }
}

function openingOf(origin: TurnOrigin): JournalEntry {
  return origin.kind === 'set-up'
    ? { type: 'opening', origin: origin.kind, text: origin.command }
    : { type: 'message', ...origin.message };
}
