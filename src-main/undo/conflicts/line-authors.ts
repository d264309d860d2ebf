// Finds the turn that wrote a line, by following the line back through the versions that turns recorded.
import type { Conflict } from '#contract/conflicts';
import { previewOf } from '#contract/draft';
import { opensTurn } from '#contract/transcript';
import { decodeText } from '../../base/text-encoding';
import { isCounted, type ChangeSetKey, type FileChange } from '../../checkpoints/change-sets';
import type { Version } from '../../checkpoints/checkpoint';
import { idOf, type ObjectStore } from '../../checkpoints/store/object-store';
import type { HostFolder } from '../../hosts/host';
import { messageKey } from '../../transcript/projection';
import { aligned, splitLines, type Lines } from '../line-changes';
import type { UndoParts } from '../undo-parts';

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

/** An entry is undefined where none of the changes is the author. */
interface LineAuthors {
  /** For each line, the change that added it. */
  readonly added: readonly (TurnChange | undefined)[];
  /** For each line, and for the end of the file, the change that removed the lines just above. */
  readonly removed: readonly (TurnChange | undefined)[];
}

export async function authorsOfLines(
  objects: ObjectStore,
  bytes: Buffer,
  newestFirst: readonly TurnChange[],
): Promise<LineAuthors> {
  const linesIn = (content: Buffer): Lines => splitLines(decodeText(content)?.text ?? '');
  const read = async (version: Version | null): Promise<Lines> =>
    version ? linesIn(await objects.read(version.id)) : [];

  let lines = linesIn(bytes);
  /** Where each original line, and then the file's end, is in `lines`. It is -1 once a line is lost. */
  let places = [...lines.keys(), lines.length];
  const added: (TurnChange | undefined)[] = lines.map(() => undefined);
  const removed: (TurnChange | undefined)[] = places.map(() => undefined);
  const stepTo = (earlier: Lines): void => {
    const moves = [...aligned(lines, earlier), earlier.length];
    [lines, places] = [earlier, places.map((place) => moves[place] ?? -1)];
  };
  for (const change of newestFirst) {
    stepTo(await read(change.from));
    const written = places;
    stepTo(await read(change.to));
    for (const [index, place] of written.entries()) {
      if (place >= 0 && places[index] === -1) added[index] = change;
      if (gapAbove(written, index) === 0 && gapAbove(places, index) > 0) removed[index] ??= change;
    }
  }
  return { added, removed };
}

/** Counts the lines between an original line and the one before it. Returns -1 if either is lost. */
function gapAbove(places: readonly number[], index: number): number {
  const [above, own = -1] = [places[index - 1], places[index]];
  return own < 0 || above === -1 ? -1 : own - (above ?? -1) - 1;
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
  const [newest] = changes;
  if (!newest) return [...conflicts];
  const { added, removed } = await authorsOfLines(objects, bytes ?? Buffer.of(), changes);
  const writersOf = ({ lines, [side]: { text } }: Conflict): (TurnChange | undefined)[] => {
    if (!lines) return [newest.from?.id === (bytes ? idOf(bytes) : undefined) ? newest : undefined];
    const start = (side === 'mine' ? lines.start : lines.theirStart) - 1;
    return text === '' ? [removed[start]] : added.slice(start, start + splitLines(text).length);
  };
  return conflicts.map((conflict) => {
    const own = conflict[side];
    const names = writersOf(conflict).map((turn) =>
      turn ? `The turn “${openingOf(parts, turn)}”` : own.author,
    );
    const author = [...new Set(names)].join(', and ') || own.author;
    return { ...conflict, [side]: { ...own, author } };
  });
}
