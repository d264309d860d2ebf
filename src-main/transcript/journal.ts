// The append-only journal of each session, and the transcript that is derived from it. All writes to a
// transcript's items go through `append`.
//
// Invariant: an entry and its effect on the transcript commit together, before any window is told, so
// replaying the journal gives the same transcript. If a write fails, `append` throws and nothing is stored or
// shown.
import type { Publish } from '#contract/events';
import {
  grownBy,
  type Growth,
  type TranscriptItem,
  type TranscriptPage,
  type TurnEnding,
} from '#contract/transcript';
import type { Database } from '../database/database';
import type { PrivateRecord } from '../runtimes/runtime';
import { FloodGauge } from './flood-gauge';
import { ItemTable } from './item-table';
import { project, type JournalEntry, type NumberedEntry } from './projection';
import type { SearchIndex } from './search-index';

const ofSession = 'sessionId = ?';
const visible = `${ofSession} AND rewoundBy IS NULL`;
const notRewound = `turnId NOT IN (SELECT turnId FROM transcript INDEXED BY transcript_rewound
  WHERE sessionId = @sessionId AND rewoundBy IS NOT NULL AND turnId IS NOT NULL)`;
const erasedAtOnce = 500;
const pageItems = 60;
const pageCharacters = 2_000_000;

export class Journal {
  readonly #gauge = new FloodGauge();
  readonly #table: ItemTable;

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly index: SearchIndex,
  ) {
    this.#table = new ItemTable(database);
  }

  /** Commits entries and their effect on the transcript, then tells the windows. Returns their bytes. */
  append(
    sessionId: string,
    turnId: string | null,
    entries: readonly JournalEntry[],
    at = Date.now(),
  ): number {
    if (entries.length === 0) return 0;
    return this.database.transaction('written', () => {
      const after = this.lastSequence(sessionId);
      const pending = new PendingEvent();
      let sequence = after;
      let characters = 0;
      let bytes = 0;
      let hasRewind = false;

      for (const entry of entries) {
        const sql = `INSERT INTO journal (sessionId, sequence, turnId, type, entry, at)
          VALUES (?, ?, ?, ?, ?, ?)`;
        const json = JSON.stringify(entry);
        characters += json.length;
        bytes += Buffer.byteLength(json);
        this.database.run(sql, sessionId, ++sequence, turnId, entry.type, json, at);
        this.#project(sessionId, { sequence, turnId, entry }, at, pending);
        hasRewind = this.#applyRewind(sessionId, sequence, entry) || hasRewind;
      }
      if (entries.at(-1)?.type === 'ending') this.index.catchUpSoon();
      // A flood of output would queue up in the page and delay a Stop from showing. So send only a gap in the
      // sequence, which makes the page fetch the newest items at its own pace. A rewind needs that fetch too.
      const event =
        this.#gauge.add(sessionId, characters) || hasRewind
          ? { sessionId, after: sequence, sequence, items: [], grown: [] }
          : {
              sessionId,
              after,
              sequence,
              items: [...pending.items.values()],
              grown: pending.grown,
            };
      this.database.afterCommit(() => this.publish({ type: 'transcript', ...event }));
      return bytes;
    });
  }

  /** How the named turn was cut short or, if none is named, the latest turn that was. */
  lastEnding(sessionId: string, turnId?: string): TurnEnding | undefined {
    for (const item of this.newestFirst(sessionId, 0)) {
      if (item.body.type === 'ending' && item.turnId === (turnId ?? item.turnId)) return item.body;
    }
    return undefined;
  }

  notice(sessionId: string, severity: 'info' | 'warning' | 'error', text: string): void {
    this.append(sessionId, null, [{ type: 'notice', severity, text }]);
  }

  lastSequence(sessionId: string): number {
    const sql = 'SELECT max(sequence) AS last FROM journal WHERE sessionId = ?';
    return this.database.get<{ last: number | null }>(sql, sessionId)?.last ?? 0;
  }

  appendPrivate(sessionId: string, turnId: string, records: readonly PrivateRecord[]): number {
    return this.append(sessionId, turnId, records as readonly JournalEntry[]);
  }

  /** Implements `TurnControl.recall`. */
  recall(sessionId: string, types: readonly string[]): PrivateRecord[] {
    const rows = this.database.all<{ turnId: string; type: string; entry: string }>(
      `SELECT turnId, type, entry FROM journal WHERE sessionId = @sessionId
         AND sequence >= (SELECT max(sequence) FROM journal INDEXED BY journal_contexts
                          WHERE sessionId = @sessionId AND type = 'context' AND ${notRewound})
         AND type IN (SELECT value FROM json_each(@types)) AND ${notRewound}
       ORDER BY sequence`,
      { sessionId, types: JSON.stringify(types) },
    );
    // Skip the replies of other agents, whose turns have no private records.
    const ownTurns = new Set(
      rows.flatMap(({ turnId, type }) => (type === 'assistant' ? [] : turnId)),
    );
    return rows
      .filter(({ turnId }) => ownTurns.has(turnId))
      .map(({ entry }) => JSON.parse(entry) as PrivateRecord);
  }

  item(sessionId: string, key: string): TranscriptItem | undefined {
    return this.#table.all(`${ofSession} AND key = ?`, sessionId, key)[0];
  }

  /** Undefined if a rewind has hidden the item. */
  itemAt(sessionId: string, position: number): TranscriptItem | undefined {
    return this.#table.all(`${visible} AND position = ?`, sessionId, position)[0];
  }

  /** The turns that changed files and are hidden under a rewind's divider, oldest first. */
  turnsRewoundBy(sessionId: string, divider: number): string[] {
    const sql = `SELECT turnId FROM transcript
      WHERE sessionId = ? AND rewoundBy = ? AND key GLOB '*/changes' ORDER BY position`;
    return this.database
      .all<{ turnId: string }>(sql, sessionId, divider)
      .map(({ turnId }) => turnId);
  }

  /** A page of the items that are hidden under a rewind's divider, starting after a position. */
  rewound(sessionId: string, divider: number, after: number): TranscriptPage {
    const sql = `${ofSession} AND rewoundBy = ? AND position > ? ORDER BY position`;
    const { items, hasMore } = this.#readPage(sql, sessionId, divider, after);
    return {
      items,
      hasEarlier: after > 0,
      hasLater: hasMore,
      sequence: this.lastSequence(sessionId),
    };
  }

  /** The items before or after a position, oldest first, skipping rewound items. Defaults to the newest. */
  page(
    sessionId: string,
    position = Number.MAX_SAFE_INTEGER,
    side: 'before' | 'after' = 'before',
  ): TranscriptPage {
    const isBefore = side === 'before';
    const order = isBefore
      ? 'position < ? ORDER BY position DESC'
      : 'position > ? ORDER BY position';
    const { items, hasMore } = this.#readPage(`${visible} AND ${order}`, sessionId, position);
    const sequence = this.lastSequence(sessionId);
    return isBefore
      ? { items: items.reverse(), hasEarlier: hasMore, hasLater: position <= sequence, sequence }
      : { items, hasEarlier: position > 0, hasLater: hasMore, sequence };
  }

  around(sessionId: string, position: number): TranscriptPage {
    const { items: earlier, hasEarlier } = this.page(sessionId, position);
    const later = this.page(sessionId, position - 1, 'after');
    return { ...later, items: [...earlier, ...later.items], hasEarlier };
  }

  /** Yields a whole transcript from its start, and lets the event loop run between pages. */
  async *pages(sessionId: string): AsyncGenerator<readonly TranscriptItem[]> {
    for (let position = 0; ; await new Promise(setImmediate)) {
      const { items, hasLater } = this.page(sessionId, position, 'after');
      yield items;
      if (!hasLater) return;
      position = items.at(-1)?.position ?? position;
    }
  }

  attachmentIds(): string[] {
    const sql = 'SELECT attachmentId FROM transcript_attachments';
    return this.database.all<{ attachmentId: string }>(sql).map((row) => row.attachmentId);
  }

  /** Deletes one batch of a session's rows. Returns false once nothing is left. */
  eraseSome(sessionId: string): boolean {
    return ['transcript', 'journal'].some((table) => {
      const some = `SELECT rowid FROM ${table} WHERE sessionId = ? LIMIT ${erasedAtOnce}`;
      return this.database.run(`DELETE FROM ${table} WHERE rowid IN (${some})`, sessionId) > 0;
    });
  }

  /** Yields the items after a position, newest first. Pages are read only as the caller needs them. */
  *newestFirst(sessionId: string, after: number): Generator<TranscriptItem> {
    for (let page = this.page(sessionId); ; page = this.page(sessionId, page.items[0]?.position)) {
      for (const item of page.items.toReversed()) {
        if (item.position <= after) return;
        yield item;
      }
      if (!page.hasEarlier) return;
    }
  }

  #project(sessionId: string, numbered: NumberedEntry, at: number, pending: PendingEvent): void {
    const table = this.#table;
    const { sequence, turnId, entry } = numbered;
    const changes = project(numbered, table.soFar(sessionId));
    const beginsReply =
      ['assistant', 'thought'].includes(entry.type) && changes.some((one) => 'body' in one);
    // Merge at each new reply too, so that the turn's ending does not have to load all of the turn's text at
    // once.
    if (beginsReply) this.#mergeChunks(sessionId, turnId, pending);
    for (const { key, ...change } of changes) {
      if ('body' in change) {
        const changedAt = entry.type === 'item' ? null : at;
        pending.add(table.put(sessionId, { key, body: change.body, turnId, sequence, changedAt }));
      } else {
        const growth = { sequence, changedAt: at, text: change.append };
        pending.grow(table.grow(sessionId, key, growth, entry.type === 'assistant'));
      }
    }
    if (entry.type === 'ending') this.#mergeChunks(sessionId, turnId, pending);
  }

  /** Merges the streamed chunks of a turn's items into the items' own rows. */
  #mergeChunks(sessionId: string, turnId: string | null, pending: PendingEvent): void {
    const table = this.#table;
    for (const item of table.grownIn(sessionId, turnId)) pending.add(table.put(sessionId, item));
  }

  /** Hides or restores items for a rewind or its undoing. Returns false for any other entry. */
  #applyRewind(sessionId: string, sequence: number, entry: JournalEntry): boolean {
    if (entry.type === 'rewind') {
      // An item with `turnAt` reports on an earlier turn's files. It stays if that turn stays, so the agent
      // is told of it.
      this.database.run(
        `UPDATE transcript SET rewoundBy = @sequence
         WHERE sessionId = @sessionId AND position >= @from AND position < @sequence
           AND rewoundBy IS NULL AND coalesce(body ->> 'turnAt', @from) >= @from`,
        { sessionId, sequence, from: entry.from },
      );
    } else if (entry.type === 'rewind-undone') {
      const sql = 'UPDATE transcript SET rewoundBy = NULL WHERE sessionId = ? AND rewoundBy = ?';
      this.database.run(sql, sessionId, entry.position);
    }
    return entry.type === 'rewind' || entry.type === 'rewind-undone';
  }

  /** Reads items until a page is full. */
  #readPage(sql: string, ...parameters: unknown[]): { items: TranscriptItem[]; hasMore: boolean } {
    const items: TranscriptItem[] = [];
    let characters = 0;
    for (const { item, size } of this.#table.iterate(sql, ...parameters)) {
      if (items.length === pageItems || characters > pageCharacters) {
        return { items, hasMore: true };
      }
      items.push(item);
      characters += size;
    }
    return { items, hasMore: false };
  }
}

/** The changes that one commit sends to the windows. An item is in `items` or in `grown`, never both. */
class PendingEvent {
  readonly items = new Map<number, TranscriptItem>();
  grown: Growth[] = [];

  add(item: TranscriptItem | null): void {
    if (!item) return;
    this.items.set(item.position, item);
    this.grown = this.grown.filter(({ position }) => position !== item.position);
  }

  grow(growth: Growth | null): void {
    const item = growth && this.items.get(growth.position);
    if (item) this.add(grownBy(item, growth));
    else if (growth) this.grown.push(growth);
  }
}
