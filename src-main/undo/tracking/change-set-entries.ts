import { ancestorsOf } from '../../base/relative-paths';
import { isCounted, type Changes, type ChangeEntry } from '../../checkpoints/change-sets';
import { isSameVersion } from '../../checkpoints/checkpoint';
import type { FolderChange } from '../../checkpoints/difference';
import type { AttributedObservation } from './attribution';

export type AttributedChange = Omit<
  AttributedObservation,
  'scan' | 'earliest' | 'latest' | 'isExact'
>;

/** Builds a change set's entries, merging a file's consecutive changes that have the same attribution. */
export function changesFrom(
  steps: readonly AttributedChange[],
): Pick<Changes, 'entries' | 'folders'> {
  const files = steps.filter(({ folder }) => !folder);
  const entries = [...Map.groupBy(files, ({ path }) => path).values()].flatMap(joined);
  return { entries, folders: foldersFrom(steps, entries) };
}

/** The reverse of `changesFrom`, for a turn whose scans were lost in a crash. */
export function stepsFrom({ entries, folders }: Changes): AttributedChange[] {
  return [
    ...entries.map(({ from, to, ...entry }) => ({ ...entry, before: to, after: from })),
    ...folders.map((folder) => ({ path: folder.path, before: null, after: null, folder })),
  ];
}

function joined(steps: readonly AttributedChange[]): ChangeEntry[] {
  const entries: ChangeEntry[] = [];
  for (const step of steps) {
    const { path, before, after, isOthers, doubt, isFromOperation, isUncaptured } = step;
    const last = entries.at(-1);
    const continues =
      last &&
      last.isOthers === isOthers &&
      last.doubt === doubt &&
      last.isFromOperation === isFromOperation &&
      isSameVersion(last.from, before);
    const first = continues ? entries.pop() : undefined;
    const to = first ? first.to : before;
    if (isSameVersion(after, to)) continue;
    const isNamedByEdit = (first ?? step).isNamedByEdit && step.isNamedByEdit;
    const marks = { isOthers, doubt, isFromOperation, isNamedByEdit, isUncaptured };
    entries.push({ path, from: after, to, isUndone: false, ...marks });
  }
  return entries;
}

/** A folder is the turn's if the turn certainly made or removed it, or changed a file in it. */
function foldersFrom(
  steps: readonly AttributedChange[],
  entries: readonly ChangeEntry[],
): FolderChange[] {
  const holdsOwn = new Set(entries.filter(isCounted).flatMap(({ path }) => ancestorsOf(path)));
  const net = new Map<string, { readonly folder: FolderChange; readonly isOwn: boolean }>();
  for (const { path, folder, isOthers, doubt } of steps) {
    if (!folder || net.delete(path)) continue;
    net.set(path, { folder, isOwn: !isOthers && (!doubt || holdsOwn.has(path)) });
  }
  return [...net.values()].flatMap(({ folder, isOwn }) => (isOwn ? folder : []));
}
