import { setTimeout as delay } from 'node:timers/promises';
import type { Message } from '#contract/draft';
import type { Failure } from '#contract/operation';
import type { TurnOutcome } from '#contract/transcript';
import { statusAfter } from '../sessions/catalog';
import { messageKey, type Entry } from '../transcript/projection';
import type { SessionParts } from './session-parts';

/** What became of the turn's message. */
export type Delivery = 'not-sent' | 'refused' | 'unknown' | 'received';

export interface Ending {
  readonly outcome: TurnOutcome;
  readonly delivery: Delivery;
  readonly failure: Failure | null;
}

/** The sender's share of a turn's transactions. If one throws, that transaction is undone. */
export interface TurnHooks {
  dispatching(): void;
  received(): void;
  ended(ending: Ending): void;
}

const retryMs = 500;

/** The three synced transactions of a turn: dispatch, receipt and ending. */
export class TurnRecord {
  #stage: 'admitting' | 'dispatched' | 'received' = 'admitting';
  #isReceiptStored = false;
  #catchesUp = false;

  constructor(
    private readonly parts: SessionParts,
    private readonly sessionId: string,
    private readonly turnId: string,
    private readonly hooks: TurnHooks,
  ) {}

  get stage(): 'admitting' | 'dispatched' | 'received' {
    return this.#stage;
  }

  /** Once this returns the message may leave; if it throws, it must not. */
  dispatch({ text, attachments }: Message, catchesUp: boolean): void {
    this.parts.database.transaction('synced', () => {
      this.hooks.dispatching();
      this.#append([{ type: 'message', text, attachments }]);
    });
    this.#stage = 'dispatched';
    this.#catchesUp = catchesUp;
  }

  /** Applying it twice changes nothing. If it cannot be stored now, the ending stores it. */
  receive(): void {
    if (this.#stage !== 'dispatched') return;
    this.#stage = 'received';
    this.parts.database.transaction('synced', () => this.#storeReceipt());
  }

  /** The built-in agent's first record is its receipt, so the two commit together. */
  remember(records: readonly Entry[]): void {
    this.parts.database.transaction('synced', () => {
      this.#storeReceipt();
      this.#append(records);
    });
    this.#stage = 'received';
  }

  /** The first ending wins. It shows at once, and is stored as soon as the disk allows. */
  async end(ending: Ending, output: readonly Entry[]): Promise<void> {
    const { database, catalog, log } = this.parts;
    const { outcome, delivery, failure } = ending;
    const last: Entry =
      delivery === 'refused'
        ? { type: 'withdrawal' }
        : { type: 'ending', outcome, text: failure?.message ?? '' };

    for (let attempt = 0; database.connection.open; attempt++) {
      try {
        return database.transaction('synced', () =>
          catalog.endTurn(this.sessionId, this.turnId, outcome, () => {
            if (this.#stage === 'received') this.#storeReceipt();
            if (delivery !== 'not-sent') this.#append([...output, last]);
            this.hooks.ended(ending);
          }),
        );
      } catch (error) {
        if (attempt === 0) {
          log('Could not store the end of a turn', error);
          catalog.show(this.sessionId, { status: statusAfter(outcome), turnId: null });
        }
        await delay(retryMs, null, { ref: false });
      }
    }
  }

  #storeReceipt(): void {
    if (this.#isReceiptStored) return;
    const { database, catalog, journal } = this.parts;
    this.hooks.received();
    this.#append([{ type: 'receipt' }]);

    const continuity = catalog.continuityOf(this.sessionId);
    const seen = journal.item(this.sessionId, messageKey(this.turnId))?.position;
    if (this.#catchesUp && continuity && seen && seen > continuity.seen) {
      catalog.setContinuity(this.sessionId, { ...continuity, seen });
    }
    database.afterCommit(() => (this.#isReceiptStored = true));
  }

  #append(entries: readonly Entry[]): void {
    this.parts.journal.append(this.sessionId, this.turnId, entries);
  }
}
