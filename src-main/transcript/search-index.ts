import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import { ItemTable } from './item-table';
import { searchedText } from './searched-text';

const catchUpDelayMs = 1000;
const sliceCharacters = 50_000;

/** A trigram index cannot match fewer than three characters, so shorter strings are padded with this. */
const pad = '\uE000';

/**
 * The full-text index of titles and messages. A reply changes with each chunk, so messages are only flagged
 * with `needsIndexing` and are indexed later, at the latest when a search needs them.
 */
export class SearchIndex {
  readonly catchUpSoon = coalesced(catchUpDelayMs, () => void this.catchUp());

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  setTitle(sessionId: string, title: string): void {
    const sql =
      'INSERT OR REPLACE INTO title_search (rowid, text) SELECT number, ? FROM sessions WHERE id = ?';
    this.database.run(sql, indexed(title), sessionId);
  }

  /** The position and searchable text of the transcript item with this row id. */
  entry(id: number): { position: number; text: string } | undefined {
    const [item] = new ItemTable(this.database).all('id = ?', id);
    return item && { position: item.position, text: searchedText(item.body) };
  }

  /** Indexes flagged items in slices, and yields between them. On a full disk the old index stays. */
  async catchUp(): Promise<void> {
    try {
      // Only move forward, because a streaming reply is flagged again at once and would keep this loop
      // running.
      for (let after = this.#indexSlice(0); after > 0; after = this.#indexSlice(after)) {
        await new Promise(setImmediate);
      }
    } catch (error) {
      if (this.database.connection.open) this.log('Could not update the search index', error);
    }
  }

  /** Returns the id of the last row that was indexed, or 0 if there was none. */
  #indexSlice(after: number): number {
    const rows: { id: number; text: string }[] = [];
    let characters = 0;
    const sql = 'SELECT id FROM transcript WHERE needsIndexing = 1 AND id > ? ORDER BY id';
    for (const { id } of this.database.iterate<{ id: number }>(sql, after)) {
      const { text = '' } = this.entry(id) ?? {};
      rows.push({ id, text });
      characters += text.length + 200;
      if (characters > sliceCharacters) break;
    }
    if (rows.length === 0) return 0;

    this.database.transaction('written', () => {
      for (const { id, text } of rows) {
        const insert = 'INSERT OR REPLACE INTO message_search (rowid, text) VALUES (?, ?)';
        this.database.run(insert, id, indexed(text));
        this.database.run('UPDATE transcript SET needsIndexing = 0 WHERE id = ?', id);
      }
    });
    return rows.at(-1)?.id ?? 0;
  }
}

/** An FTS5 query for the rows that hold every one of these words, each taken as plain text. */
export function matchingAll(words: readonly string[]): string {
  const phrases = words.map((word) => {
    const length = [...word].length;
    const padded = length === 1 ? pad + word + pad : length === 2 ? pad + word : word;
    return `"${padded.replaceAll('"', '""')}"`;
  });
  return phrases.join(' ');
}

export function folded(text: string): string {
  return text.toWellFormed().replaceAll('\0', ' ').normalize().toLowerCase().replaceAll('ς', 'σ');
}

/** The text, then each distinct character and character pair in it, padded for short searches. */
function indexed(text: string): string {
  const plain = folded(text);
  const short = new Set<string>();
  for (const word of new Set(plain.split(/\s+/))) {
    let last = '';
    for (const character of word) {
      short.add(character).add(last + character);
      last = character;
    }
  }
  return `${plain} ${pad}${[...short].join(pad)}${pad}`;
}
