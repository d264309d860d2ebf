// Builds and updates the “Changed files” card that the transcript shows after a turn.
import {
  maxListedFiles,
  type ChangedFile,
  type NamedFile,
  type TurnChanges,
} from '#contract/changes';
import type { LineTotals } from '#contract/review';
import {
  doubtsIn,
  isCounted,
  openOperationIn,
  type Changes,
  type ChangeSet,
  type ChangeSetKey,
  type ChangeEntry,
} from '../../checkpoints/change-sets';
import type { LineCounts, VersionPair } from '../../checkpoints/version-pairs';
import type { Journal } from '../../transcript/journal';
import { changesKey } from '../../transcript/projection';

interface Listed {
  readonly own: readonly (VersionPair & LineCounts)[];
  readonly others: readonly (VersionPair & LineCounts)[];
  readonly uncovered: readonly NamedFile[];
}

export function totalsOf(files: readonly LineCounts[]): LineTotals {
  const sum = (count: keyof LineTotals): number =>
    files.reduce((total, file) => total + (file[count] ?? 0), 0);
  return { added: sum('added'), removed: sum('removed') };
}

export function cardOf(changes: Changes, { own, others, uncovered }: Listed): TurnChanges {
  const { entries, takenBack = [] } = changes;
  const operation = openOperationIn(changes);
  return {
    files: listed(own, doubtsIn(entries)),
    count: own.length,
    ...totalsOf(own),
    undone: 0,
    uncovered: uncovered.slice(0, maxListedFiles),
    canUndo: true,
    ...(operation && { operation }),
    ...(others.length > 0 && { others: { files: listed(others), count: others.length } }),
    ...(takenBack.length > 0 && { takenBack: takenBack.map(({ path }) => path) }),
  };
}

/** Updates a turn's card after an undo or redo. A file shows as undone once all of its entries are undone. */
export function showUndone(journal: Journal, changeSet: ChangeSet): void {
  const { entries, takenBack = [] } = changeSet;
  const undoneAmong = (some: readonly ChangeEntry[]): Set<string> => {
    const paths = new Set(some.map(({ path }) => path));
    for (const { path, isUndone } of some) if (!isUndone) paths.delete(path);
    return paths;
  };
  const marked = (files: readonly ChangedFile[], undone: ReadonlySet<string>): ChangedFile[] =>
    files.map((file) => ({ ...file, isUndone: undone.has(file.path) }));

  const own = entries.filter(isCounted);
  const undone = undoneAmong(own);
  const byOthers = undoneAmong(entries.filter((entry) => !isCounted(entry)));
  const renamed = new Set(own.flatMap(({ renamedFrom }) => renamedFrom ?? []));
  const stillTakenBack = takenBack.flatMap(({ path }) => (undone.has(path) ? [] : path));
  revise(journal, changeSet, ({ files, count, others }) => ({
    files: marked(files, undone),
    undone: own.every(({ isUndone }) => isUndone)
      ? count
      : Math.min(undone.difference(renamed).size, count - 1),
    hasUndone: own.some(({ isUndone }) => isUndone),
    others: others && { ...others, files: marked(others.files, byOthers) },
    operation: openOperationIn(changeSet),
    takenBack: stillTakenBack.length > 0 ? stillTakenBack : undefined,
  }));
}

export function showCheckpointsGone(journal: Journal, key: ChangeSetKey): void {
  revise(journal, key, () => ({ canUndo: false }));
}

function listed(
  files: readonly (VersionPair & LineCounts)[],
  doubts?: ReadonlyMap<string, string>,
): ChangedFile[] {
  return files
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .slice(0, maxListedFiles)
    .map(({ path, oldPath, before, after, added, removed }) => {
      const kind = before ? (after ? 'edited' : 'deleted') : 'created';
      const doubt = doubts?.get(path);
      return { path, kind, added, removed, ...(oldPath && { oldPath }), ...(doubt && { doubt }) };
    });
}

function revise(
  journal: Journal,
  { sessionId, id }: ChangeSetKey,
  change: (card: TurnChanges) => Partial<TurnChanges>,
): void {
  const body = journal.item(sessionId, changesKey(id))?.body;
  if (body?.type === 'changes') journal.append(sessionId, id, [{ ...body, ...change(body) }]);
}
