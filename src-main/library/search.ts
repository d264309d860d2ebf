import type { SearchHit } from '#contract/library-requests';
import type { ItemBody } from '#contract/transcript';
import { folded, matchingAll } from '../transcript/search-index';
import { searchedText } from '../transcript/searched-text';
import type { LibraryParts } from './library-parts';

const maxHits = 50;
const maxWords = 20;
const snippetLead = 24;
const snippetLength = 120;

const listed = "sessions.shelf IN ('active', 'archived')";

/** Returns one hit per session: title matches first, then message matches, each newest first. */
export async function searchSessions(parts: LibraryParts, query: string): Promise<SearchHit[]> {
  const { database, catalog, index } = parts;
  const words = folded(query).split(/\s+/).filter(Boolean).slice(0, maxWords);
  if (words.length === 0) return [];
  await index.catchUp();
  const match = matchingAll(words);

  const titled = database.all<{ id: string }>(
    `SELECT id FROM title_search CROSS JOIN sessions ON number = title_search.rowid
     WHERE title_search MATCH ? AND ${listed} ORDER BY title_search.rowid DESC LIMIT ?`,
    match,
    maxHits,
  );
  const hits = new Map<string, number | null>(titled.map(({ id }) => [id, null]));
  const said = database.iterate<{ sessionId: string; id: number }>(
    `SELECT sessionId, transcript.id FROM message_search
     CROSS JOIN transcript ON transcript.id = message_search.rowid
     CROSS JOIN sessions ON sessions.id = sessionId
     WHERE message_search MATCH ? AND ${listed} AND rewoundBy IS NULL
     ORDER BY message_search.rowid DESC`,
    match,
  );
  for (const { sessionId, id } of said) {
    if (hits.size === maxHits && !hits.has(sessionId)) break;
    if (!hits.get(sessionId)) hits.set(sessionId, id);
  }

  return [...hits].map(([sessionId, itemId]) => {
    const item = itemId === null ? null : index.entry(itemId);
    const message = item && { position: item.position, snippet: snippetOf(item.text, words) };
    return { session: catalog.get(sessionId), message: message ?? null };
  });
}

export async function findInSession({ journal }: LibraryParts, sessionId: string, phrase: string) {
  const wanted = folded(phrase);
  const positions: number[] = [];
  for await (const items of journal.pages(sessionId)) {
    const found = items.filter(({ body }) => folded(textOf(body)).includes(wanted));
    positions.push(...found.map(({ position }) => position));
  }
  return positions;
}

function textOf(body: ItemBody): string {
  if ('output' in body) return [body.title, body.input, body.output].join('\n');
  if (body.type === 'changes') return searchedText(body);
  if ('steps' in body) return body.steps.map(({ content }) => content).join('\n');
  return 'text' in body ? body.text : '';
}

function snippetOf(text: string, [word = '']: readonly string[]): string {
  const start = Math.max(0, folded(text).indexOf(word) - snippetLead);
  const snippet = text.normalize().slice(start, start + snippetLength);
  return (start > 0 ? '…' : '') + snippet.replace(/\s+/g, ' ').trim().toWellFormed();
}
