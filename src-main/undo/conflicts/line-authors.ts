// Finds the turn that wrote a line, by following the line back through the versions that turns recorded.
import type { Conflict } from '#contract/conflicts';
import { previewOf } from '#contract/draft';
import { opensTurn } from '#contract/transcript';
import { decodeText } from '../../base/text-encoding';
import { isCounted, type ChangeSetKey, type FileChange } from '../../checkpoints/change-sets';
import type { Version } from '../../checkpoints/checkpoint';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { HostFolder } from '../../hosts/host';
import { messageKey } from '../../transcript/projection';
import { aligned, type Lines } from '../line-changes';
import type { UndoParts } from '../undo-parts';
import { splitLines } from './resolve-file';

/** Older changes to a file are not searched, because each costs a read and a comparison. */
const mostChanges = 100;

/** `from` is the version that the turn wrote, and `to` is the version before. */
export interface TurnChange extends ChangeSetKey, FileChange {}

type AuthorParts = Pick<UndoParts, 'changeSets' | 'folders' | 'catalog' | 'journal'>;

/** Lists what turns did to a file in this folder, newest first, leaving out what has been undone. */
export function turnChangesTo(
  { changeSets, folders }: AuthorParts,
  storeId: string,
  folder: HostFolder,
  path: string,
): TurnChange[] {
  return changeSets
    .turnsThatMention(storeId, path)
    .filter(({ sessionId }) => folders.ofSession(sessionId)?.cwd === folder.cwd)
    .flatMap(({ sessionId, id, entries }) =>
      entries
        .filter((entry) => entry.path === path && isCounted(entry) && !entry.isUndone)
        .map((entry) => ({ ...entry, sessionId, id })),
    )
    .slice(-mostChanges)
    .reverse();
}

/** For each line of `bytes`, returns the change that added it, or undefined if none of them did. */
export async function authorsOfLines(
  objects: ObjectStore,
  bytes: Buffer,
  newestFirst: readonly TurnChange[],
): Promise<(TurnChange | undefined)[]> {
  const linesIn = (content: Buffer): Lines => splitLines(decodeText(content)?.text ?? '');
  const read = async (version: Version | null): Promise<Lines> =>
    version ? linesIn(await objects.read(version.id)) : [];

  let lines = linesIn(bytes);
  /** Where each of the original lines is in `lines`, or -1 once it can be followed no further. */
  let places = lines.map((_, index) => index);
  const authors = places.map((): TurnChange | undefined => undefined);
  const stepTo = (earlier: Lines): void => {
    const moves = aligned(lines, earlier);
    [lines, places] = [earlier, places.map((place) => moves[place] ?? -1)];
  };
  for (const change of newestFirst) {
    stepTo(await read(change.from));
    const written = places;
    stepTo(await read(change.to));
    for (const [index, place] of written.entries()) {
      if (place >= 0 && places[index] === -1) authors[index] = change;
    }
  }
  return authors;
}

export function openingOf({ journal }: AuthorParts, { sessionId, id }: ChangeSetKey): string {
  const body = journal.item(sessionId, messageKey(id))?.body;
  return body && opensTurn(body) ? previewOf({ attachments: [], ...body }) : '';
}

/** Names the turn that wrote a side of each conflict, if one did. `bytes` is that side's whole file. */
export async function withTurnAuthors(
  parts: AuthorParts,
  { objects, folder, storeId }: { objects: ObjectStore; folder: HostFolder; storeId: string },
  side: 'mine' | 'theirs',
  bytes: Buffer | null,
  conflicts: readonly Conflict[],
): Promise<Conflict[]> {
  const changes = turnChangesTo(parts, storeId, folder, conflicts[0]?.path ?? '');
  if (!bytes || changes.length === 0) return [...conflicts];
  const authors = await authorsOfLines(objects, bytes, changes);
  const text = decodeText(bytes)?.text ?? '';
  return conflicts.map((conflict) => {
    const own = conflict[side].text;
    const found = conflict.lines && own ? text.indexOf(own) : -1;
    if (found < 0) return conflict;
    const start =
      side === 'mine' ? (conflict.lines?.start ?? 1) - 1 : splitLines(text.slice(0, found)).length;
    const writers = new Set(authors.slice(start, start + splitLines(own).length));
    const names = [...writers].map((turn) =>
      turn ? `The turn “${openingOf(parts, turn)}”` : conflict[side].author,
    );
    return { ...conflict, [side]: { text: own, author: [...new Set(names)].join(', and ') } };
  });
}
