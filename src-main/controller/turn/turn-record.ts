// Stores a turn's three synced transactions: dispatch, receipt and ending. Only `Turn` and its `Steers` call
// it.
//
// Invariant: the dispatch is on disk before the message is sent, so a crash can leave a message unknown but
// never lets it be sent twice. If the dispatch cannot be stored, nothing is sent. A receipt or an ending that
// cannot be stored is tried again.
import assert from 'node:assert';
import { limits } from '#contract/limits';
import { setTimeout as delay } from 'node:timers/promises';
import { storageFailure } from '../../database/storage-failure';
import type { PrivateRecord } from '../../runtimes/runtime';
import type { TurnOrigin } from '../../runtimes/turn-origin';
import type { JournalEntry } from '../../transcript/projection';
import type { TurnParts, TurnRequest } from './turn-request';
import type { Ending, TurnState } from './turn-state';

const retryMs = 500;

export class TurnRecord {
  #isReceiptStored = false;
  #storedBytes = 0;

  constructor(
    private readonly parts: TurnParts,
    private readonly turn: TurnRequest,
    private readonly state: TurnState,
  ) {}

  /** True once the turn has stored more bytes than a turn is allowed. */
  get isFull(): boolean {
    return this.#storedBytes > limits.turnBytes;
  }

  append(entries: readonly JournalEntry[]): void {
    this.#storedBytes += this.parts.journal.append(this.turn.sessionId, this.turn.id, entries);
  }

  /** Records that the message is about to be sent. If this throws, the message must not be sent. */
  open(agentId: string | null): void {
    const { database, turns, journal, continuities } = this.parts;
    const { sessionId, origin, hooks } = this.turn;
    assert.equal(this.state.delivery, 'not-sent');
    assert(!database.connection.inTransaction, 'A nested transaction would not be synced.');
    database.transaction('synced', () => {
      this.append([openingOf(origin)]);
      const position = journal.lastSequence(sessionId);
      const before = agentId ? continuities.find(sessionId, agentId) : undefined;
      turns.dispatch(this.turn, position, agentId, before);
      hooks.opened(position, before);
    });
    this.state.markDispatched();
  }

  /** Records, once, that the runtime has the message. If this write fails, `end` repeats it. */
  receive(): void {
    if (this.state.delivery !== 'unknown') return;
    this.state.markReceived();
    this.parts.database.transaction('synced', () => this.#storeReceipt());
  }

  /** Stores a runtime's private records with the receipt, since they prove that the message arrived. */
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
   * Stores the turn's ending, and calls `onDelay` if the first attempt fails. A storage failure, such as a
   * full disk, is retried until it clears. Retrying cannot fix other errors, so each further attempt stores
   * less: first without the last output, then only the outcome.
   */
  async end(
    ending: Ending,
    output: readonly JournalEntry[],
    onDelay: (error: unknown) => void,
  ): Promise<void> {
    assert(this.state.hasEnded);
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
      this.append([
        ...output,
        { type: 'ending', outcome, text: failure?.message ?? '', limit: failure?.limit },
      ]);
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
  if (origin.kind === 'git') {
    return {
      type: 'message',
      ...origin.message,
      isGitAction: true,
      briefing: origin.script.briefing,
    };
  }
  if (origin.kind === 'message') return { type: 'message', ...origin.message, fix: origin.fix };
  const text = origin.kind === 'agent' ? origin.cause : origin.command;
  return { type: 'opening', origin: origin.kind, text };
}
