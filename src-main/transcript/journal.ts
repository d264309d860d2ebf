import type { Publish } from '#contract/events';
import {
  isOpen,
  toolStatuses,
  type ItemBody,
  type TranscriptItem,
  type TranscriptPage,
} from '#contract/transcript';
import type { Database } from '../database/database';
import type { PrivateRecord } from '../runtimes/runtime';
import { FloodGauge } from './flood-gauge';
import { project, type JournalEntry, type TranscriptSoFar } from './projection';
import type { SearchIndex } from './search-index';

interface ItemRow extends Omit<TranscriptItem, 'body'> {
  readonly body: string;
}

const selectItems =
  'SELECT key, position, sequence, turnId, body FROM transcript WHERE sessionId = ?';
const selectOpenItems = `${selectItems} AND turnId = ?
  AND body ->> 'status' IN (${toolStatuses
    .filter(isOpen)
    .map((status) => `'${status}'`)
    .join()})`;
const searchedTypes: readonly ItemBody['type'][] = ['user', 'assistant', 'withdrawn'];
const erasedAtOnce = 500;
const pageItems = 60;
const pageCharacters = 2_000_000;

/** The append-only record of every session, and the transcript that is projected from it. */
export class Journal {
  readonly #gauge = new FloodGauge();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly index: SearchIndex,
  ) {}

  /** Commits entries with their effect on the transcript, then shows them. Returns their bytes. */
  append(sessionId: string, turnId: string | null, entries: readonly JournalEntry[]): number {
    if (entries.length === 0) return 0;
    return this.database.transaction('written', () => {
      const after = this.lastSequence(sessionId);
      const changed = new Map<string, TranscriptItem>();
      let sequence = after;
      let characters = 0;
      let bytes = 0;

      for (const entry of entries) {
        const sql = `INSERT INTO journal (sessionId, sequence, turnId, type, entry)
          VALUES (?, ?, ?, ?, ?)`;
        const json = JSON.stringify(entry);
        characters += json.length;
        bytes += Buffer.byteLength(json);
        this.database.run(sql, sessionId, ++sequence, turnId, entry.type, json);
        for (const { key, body } of project({ sequence, turnId, entry }, this.#soFar(sessionId))) {
          changed.set(key, this.#put(sessionId, { key, body, turnId, sequence }));
        }
      }
      if (entries.at(-1)?.type === 'ending') this.index.catchUpSoon();
      // A flood would queue up in the page, ahead of the news of a Stop. So the page is shown only
      // a gap, and reads the newest items at its own pace.
      const event = this.#gauge.add(sessionId, characters)
        ? { sessionId, after: sequence, sequence, items: [] }
        : { sessionId, after, sequence, items: [...changed.values()] };
      this.database.afterCommit(() => this.publish({ type: 'transcript', ...event }));
      return bytes;
    });
  }

  lastSequence(sessionId: string): number {
    const sql = 'SELECT max(sequence) AS last FROM journal WHERE sessionId = ?';
    return this.database.get<{ last: number | null }>(sql, sessionId)?.last ?? 0;
  }

  /** Adds records that only their runtime reads. They change no item. */
  appendPrivate(sessionId: string, turnId: string, records: readonly PrivateRecord[]): number {
    return this.append(sessionId, turnId, records as readonly JournalEntry[]);
  }

  /** As `TurnControl.recall` describes. */
  recall(sessionId: string, types: readonly string[]): PrivateRecord[] {
    const rows = this.database.all<{ turnId: string; type: string; entry: string }>(
      `SELECT turnId, type, entry FROM journal WHERE sessionId = @sessionId
         AND sequence >= (SELECT max(sequence) FROM journal INDEXED BY journal_contexts
                          WHERE sessionId = @sessionId AND type = 'context')
         AND type IN (SELECT value FROM json_each(@types))
       ORDER BY sequence`,
      { sessionId, types: JSON.stringify(types) },
    );
    // Another agent may have had turns in between.
    const ownTurns = new Set(
      rows.flatMap(({ turnId, type }) => (type === 'assistant' ? [] : turnId)),
    );
    return rows
      .filter(({ turnId }) => ownTurns.has(turnId))
      .map(({ entry }) => JSON.parse(entry) as PrivateRecord);
  }

  item(sessionId: string, key: string): TranscriptItem | undefined {
    return this.#items(`${selectItems} AND key = ?`, sessionId, key)[0];
  }

  /** The items on one side of a position, oldest first. With none named, the newest. */
  page(
    sessionId: string,
    position = Number.MAX_SAFE_INTEGER,
    side: 'before' | 'after' = 'before',
  ): TranscriptPage {
    const isBefore = side === 'before';
    const order = isBefore
      ? 'position < ? ORDER BY position DESC'
      : 'position > ? ORDER BY position';
    const items: TranscriptItem[] = [];
    let characters = 0;
    let hasMore = false;
    for (const row of this.database.iterate<ItemRow>(
      `${selectItems} AND ${order}`,
      sessionId,
      position,
    )) {
      hasMore = items.length === pageItems || characters > pageCharacters;
      if (hasMore) break;
      items.push(itemOf(row));
      characters += row.body.length;
    }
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

  /** A whole transcript from its start, with a pause after each page for other work. */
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

  /** Part of erasing a session. False once there is nothing left. */
  eraseSome(sessionId: string): boolean {
    return ['transcript', 'journal'].some((table) => {
      const some = `SELECT rowid FROM ${table} WHERE sessionId = ? LIMIT ${erasedAtOnce}`;
      return this.database.run(`DELETE FROM ${table} WHERE rowid IN (${some})`, sessionId) > 0;
    });
  }

  /** The items after a position, newest first, read only as far as the caller goes. */
  *newestFirst(sessionId: string, after: number): Generator<TranscriptItem> {
    for (let page = this.page(sessionId); ; page = this.page(sessionId, page.items[0]?.position)) {
      for (const item of page.items.toReversed()) {
        if (item.position <= after) return;
        yield item;
      }
      if (!page.hasEarlier) return;
    }
  }

  #soFar(sessionId: string): TranscriptSoFar {
    return {
      get: (key) => this.item(sessionId, key),
      last: () => this.#items(`${selectItems} ORDER BY position DESC LIMIT 1`, sessionId)[0],
      openIn: (turnId) => this.#items(selectOpenItems, sessionId, turnId),
    };
  }

  #put(sessionId: string, item: Omit<TranscriptItem, 'position'>): TranscriptItem {
    const isSearched = Number(searchedTypes.includes(item.body.type));
    const row = this.database.get<{ position: number }>(
      `INSERT INTO transcript (sessionId, key, position, sequence, turnId, needsIndexing, body)
       VALUES (@sessionId, @key, @sequence, @sequence, @turnId, @isSearched, @body)
       ON CONFLICT (sessionId, key) DO UPDATE SET sequence = @sequence, needsIndexing = @isSearched, body = @body
       RETURNING position`,
      { ...item, sessionId, isSearched, body: JSON.stringify(item.body) },
    );
    for (const { id } of item.body.type === 'user' ? item.body.attachments : []) {
      this.database.run(
        'INSERT OR IGNORE INTO transcript_attachments (sessionId, attachmentId) VALUES (?, ?)',
        sessionId,
        id,
      );
    }
    return { ...item, position: row?.position ?? item.sequence };
  }

  #items(sql: string, ...parameters: unknown[]): TranscriptItem[] {
    return this.database.all<ItemRow>(sql, ...parameters).map(itemOf);
  }
}

function itemOf(row: ItemRow): TranscriptItem {
  return { ...row, body: JSON.parse(row.body) as ItemBody };
}
