import {
  grownBy,
  isOpen,
  toolStatuses,
  type Growth,
  type ItemBody,
  type TranscriptItem,
} from '#contract/transcript';
import type { Database } from '../database/database';
import type { ItemHead, TranscriptSoFar } from './projection';
import { isSearched } from './searched-text';

interface ItemRow extends Omit<TranscriptItem, 'body'> {
  readonly id: number;
  readonly body: string;
}

const select =
  'SELECT id, key, position, sequence, turnId, at, changedAt, body FROM transcript WHERE';
const openStatuses = toolStatuses.filter(isOpen).map((status) => `'${status}'`);
const grownLength = `coalesce(
  (SELECT length FROM transcript_growth WHERE itemId = id ORDER BY sequence DESC LIMIT 1), 0)`;

/**
 * Owns the `transcript` table. Streamed text is appended to `transcript_growth`, so that a new chunk does not
 * rewrite the whole item.
 */
export class ItemTable {
  constructor(private readonly database: Database) {}

  all(condition: string, ...parameters: unknown[]): TranscriptItem[] {
    const rows = this.database.all<ItemRow>(`${select} ${condition}`, ...parameters);
    return rows.map((row) => this.#whole(row).item);
  }

  /** Yields each item with its approximate size in characters. */
  *iterate(
    condition: string,
    ...parameters: unknown[]
  ): Generator<{ item: TranscriptItem; size: number }> {
    for (const row of this.database.iterate<ItemRow>(`${select} ${condition}`, ...parameters)) {
      yield this.#whole(row);
    }
  }

  /** The items of a turn that still have chunks in `transcript_growth`. */
  grownIn(sessionId: string, turnId: string | null): TranscriptItem[] {
    return this.all(`sessionId = ? AND turnId = ? AND ${grownLength} > 0`, sessionId, turnId);
  }

  soFar(sessionId: string): TranscriptSoFar {
    const { database } = this;
    const length = `octet_length(body) + ${grownLength} AS length`;
    return {
      get: (key) => this.all('sessionId = ? AND key = ?', sessionId, key)[0],
      lengthOf: (key) =>
        database.get<{ length: number }>(
          `SELECT ${length} FROM transcript WHERE sessionId = ? AND key = ?`,
          sessionId,
          key,
        )?.length,
      last: () =>
        database.get<ItemHead>(
          `SELECT key, turnId, body ->> 'type' AS type, body ->> 'messageId' AS messageId, ${length}
           FROM transcript WHERE sessionId = ? ORDER BY position DESC LIMIT 1`,
          sessionId,
        ),
      openIn: (turnId) =>
        this.all(
          `sessionId = ? AND turnId = ? AND body ->> 'status' IN (${openStatuses.join()})`,
          sessionId,
          turnId,
        ),
    };
  }

  /** Writes a whole item. Returns the item, or null if a rewind has hidden it. */
  put(sessionId: string, item: Omit<TranscriptItem, 'position' | 'at'>): TranscriptItem | null {
    this.database.run(
      `INSERT INTO transcript (sessionId, key, position, sequence, turnId, needsIndexing, at, changedAt, body)
       VALUES (@sessionId, @key, @sequence, @sequence, @turnId, @isSearched, @changedAt, @changedAt, @body)
       ON CONFLICT (sessionId, key) DO UPDATE
       SET sequence = @sequence, needsIndexing = @isSearched, changedAt = @changedAt, body = @body`,
      {
        ...item,
        sessionId,
        isSearched: Number(isSearched(item.body)),
        body: JSON.stringify(item.body),
      },
    );
    // A separate SELECT is used because SQLite builds a temporary table for each RETURNING clause.
    const row = this.database.get<
      Pick<ItemRow, 'id' | 'position' | 'at'> & { rewoundBy: number | null }
    >(
      'SELECT id, position, at, rewoundBy FROM transcript WHERE sessionId = ? AND key = ?',
      sessionId,
      item.key,
    );
    this.database.run('DELETE FROM transcript_growth WHERE itemId = ?', row?.id);
    for (const { id } of item.body.type === 'user' ? item.body.attachments : []) {
      this.database.run(
        'INSERT OR IGNORE INTO transcript_attachments (sessionId, attachmentId) VALUES (?, ?)',
        sessionId,
        id,
      );
    }
    return !row || row.rewoundBy ? null : { ...item, position: row.position, at: row.at };
  }

  /** Appends text to an item without reading the item. Returns the change to send to the windows. */
  grow(
    sessionId: string,
    key: string,
    growth: Omit<Growth, 'position'>,
    isReply: boolean,
  ): Growth | null {
    const { database } = this;
    const row = database.get<{ id: number; position: number; length: number }>(
      `SELECT id, position, ${grownLength} AS length FROM transcript WHERE sessionId = ? AND key = ?`,
      sessionId,
      key,
    );
    if (!row) return null;
    const { sequence, changedAt, text } = growth;
    database.run(
      'INSERT INTO transcript_growth (itemId, sequence, changedAt, length, text) VALUES (?, ?, ?, ?, ?)',
      ...[row.id, sequence, changedAt, row.length + text.length, JSON.stringify(text)],
    );
    if (isReply) {
      database.run(
        'UPDATE transcript SET needsIndexing = 1 WHERE id = ? AND needsIndexing = 0',
        row.id,
      );
    }
    return { ...growth, position: row.position };
  }

  #whole({ id, body, ...rest }: ItemRow): { item: TranscriptItem; size: number } {
    const item = { ...rest, body: JSON.parse(body) as ItemBody };
    const pieces = this.database.all<Omit<Growth, 'position'>>(
      'SELECT sequence, changedAt, text FROM transcript_growth WHERE itemId = ? ORDER BY sequence',
      id,
    );
    const last = pieces.at(-1);
    if (!last) return { item, size: body.length };
    const text = pieces.map((piece) => JSON.parse(piece.text) as string).join('');
    return {
      item: grownBy(item, { ...last, position: item.position, text }),
      size: body.length + text.length,
    };
  }
}
