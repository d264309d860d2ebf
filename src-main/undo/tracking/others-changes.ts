// Finds what others changed since an agent's last turn, to tell the agent and to detect if it reverses those
// changes.
import { structuredPatch } from 'diff';
import { fenced } from '../../base/fenced';
import { nameOf } from '../../base/relative-paths';
import {
  isCounted,
  type ChangeSets,
  type ChangeEntry,
  type FileChange,
  type TurnChangeSet,
} from '../../checkpoints/change-sets';
import { emptyCheckpoint } from '../../checkpoints/checkpoint';
import { differenceOf } from '../../checkpoints/difference';
import { idsOf, type VersionPair } from '../../checkpoints/version-pairs';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { bytesOf, linesOf, withoutChange, type Lines } from '../line-changes';

const caps = { names: 100, diffs: 20, fileBytes: 500_000, characters: 20_000, changedLines: 500 };

/** The agent is never shown a diff of a file with such a name, even if git does not ignore the file. */
export const likelySecret =
  /^\.env|^\.(npmrc|netrc|pypirc)$|^id_|\.(pem|key|p12|tfvars)$|secret|credential/i;

/** Lists what others wrote during the earlier turn, followed by everything that changed after that turn. */
export async function changesSince(
  objects: ObjectStore,
  earlier: TurnChangeSet,
  tree: string,
): Promise<VersionPair[]> {
  const [before, after] = [earlier.last.tree, tree].map((id) => ({ ...emptyCheckpoint, tree: id }));
  const between = before && after ? (await differenceOf(objects, before, after)).files : [];
  return [...othersIn(earlier.entries), ...between].filter(
    (pair) => pair.before?.id !== pair.after?.id,
  );
}

export function othersIn(entries: readonly ChangeEntry[]): VersionPair[] {
  return entries
    .filter((entry) => !isCounted(entry) && !entry.isUndone)
    .map(({ path, from, to }) => ({ path, before: to, after: from }));
}

export async function describeChanges(
  store: OpenStore,
  cwd: string,
  changes: readonly VersionPair[],
): Promise<string | null> {
  if (changes.length === 0) return null;
  const listed = changes.slice(0, caps.names);
  const candidates = listed
    .filter(({ path, after }) => after && !likelySecret.test(nameOf(path)))
    .slice(0, caps.diffs);
  const [ignored, sizes] = await Promise.all([
    store.folder(cwd).ignored(candidates.map(({ path }) => path)),
    store.objects.sizes(candidates.flatMap(idsOf)),
  ]);
  const isSmall = (id: string): boolean => (sizes.get(id) ?? Infinity) <= caps.fileBytes;
  const shown = candidates.filter((pair) => !ignored.has(pair.path) && idsOf(pair).every(isSmall));
  const contents = await store.objects.readAll(shown.flatMap(idsOf));

  let room = caps.characters;
  const passages = listed.map((pair) => {
    const name = `${pair.path} (${pair.before ? (pair.after ? 'edited' : 'deleted') : 'created'})`;
    const diff = shown.includes(pair) ? diffOf(pair, contents) : null;
    if (!diff || diff.length > room) return name;
    room -= diff.length;
    return `${name}\n${fenced(diff, 'diff')}`;
  });
  const more = changes.length > listed.length ? [`and ${changes.length - listed.length} more`] : [];
  const heading =
    'Since your last turn, the user or another program changed these files. Keep these changes unless you are asked otherwise, and read a file again before you edit it.';
  return `<context>\n${[heading, '', ...passages, ...more].join('\n')}\n</context>\n\n`;
}

/** Keeps only the user's changes, by dropping the versions that another turn or an undo wrote. */
export function byTheUser(
  changeSets: ChangeSets,
  earlier: TurnChangeSet,
  changes: readonly VersionPair[],
): VersionPair[] {
  const known = new Set(
    changeSets
      .since(earlier)
      .filter(({ kind }) => kind !== 'save')
      .flatMap(({ entries }) => entries.filter(isCounted))
      .map(({ path, from }) => `${from?.id} ${path}`),
  );
  return changes.filter(({ path, after }) => !known.has(`${after?.id} ${path}`));
}

/** For each file in which the turn reversed a user's edit, returns the change that restores the edit. */
export async function takenBack(
  objects: ObjectStore,
  userEdits: readonly VersionPair[],
  turnChanges: readonly VersionPair[],
): Promise<FileChange[]> {
  const editsByPath = Map.groupBy(userEdits, ({ path }) => path);
  const fileChanges: FileChange[] = [];
  const edited = turnChanges.filter(({ path }) => editsByPath.has(path)).slice(0, caps.names);
  for (const change of edited) {
    const { path, after: final } = change;
    const edits = editsByPath.get(path)?.filter(({ before, after }) => before && after) ?? [];
    if (!final || edits.length === 0) continue;
    const contents = await objects.readAll([change, ...edits].flatMap(idsOf));
    const textsOf = ({ before, after }: VersionPair) =>
      [before, after].map((one) => linesOf(contents.get(one?.id ?? '')));

    const [withoutTurn, withTurn] = textsOf(change);
    let kept = withTurn;
    for (const [theirs, mine] of edits.map(textsOf)) {
      if (!kept || !withoutTurn || !theirs || !mine) continue;
      // Git wrote these conflict markers, and the turn was right to remove them.
      if (mine.some((line) => line.startsWith('<<<<<<< '))) continue;
      // If the edit was already gone before the turn wrote the file, the turn did not reverse it.
      if (withEditBack(withoutTurn, theirs, mine) === withoutTurn) {
        kept = withEditBack(kept, theirs, mine);
      }
    }
    if (!kept || kept === withTurn) continue;
    fileChanges.push({ path, from: final, to: { ...final, id: await objects.add(bytesOf(kept)) } });
  }
  return fileChanges;
}

/** Restores the hunks of a user's edit that `current` reverses. If there are none, returns `current`. */
function withEditBack(current: Lines, theirs: Lines, mine: Lines): Lines {
  const { lines } = withoutChange(current, { before: mine, after: theirs }, true);
  return lines.join('') === current.join('') ? current : lines;
}

function diffOf(
  { before, after }: VersionPair,
  contents: ReadonlyMap<string, Buffer>,
): string | null {
  const [old, now] = [before, after].map((one) => contents.get(one?.id ?? '') ?? Buffer.of());
  if (old?.includes(0) || now?.includes(0)) return null;
  const options = { context: 2, maxEditLength: caps.changedLines };
  const patch = structuredPatch('', '', String(old), String(now), '', '', options);
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return hunks?.join('\n') ?? null;
}
