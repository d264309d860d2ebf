import { ancestorsOf } from '../../base/relative-paths';
import { isCounted, type Changes, type Entry } from '../../checkpoints/change-sets';
import { isSameVersion } from '../../checkpoints/checkpoint';
import type { FolderChange } from '../../checkpoints/difference';
import type { Step } from './attribution';

export type JudgedChange = Omit<Step, 'look' | 'earliest' | 'latest' | 'isExact'>;

/** Turns judged versions into a change set's entries, joining a file's successive steps of one kind. */
export function changesFrom(steps: readonly JudgedChange[]): Pick<Changes, 'entries' | 'folders'> {
  const files = steps.filter(({ folder }) => !folder);
  const entries = [...Map.groupBy(files, ({ path }) => path).values()].flatMap(joined);
  return { entries, folders: foldersFrom(steps, entries) };
}

/** The reverse of `changesFrom`, for a turn whose looks were lost in a crash. */
export function stepsFrom({ entries, folders }: Changes): JudgedChange[] {
  return [
    ...entries.map(({ from, to, ...entry }) => ({ ...entry, before: to, after: from })),
    ...folders.map((folder) => ({ path: folder.path, before: null, after: null, folder })),
  ];
}

function joined(steps: readonly JudgedChange[]): Entry[] {
  const entries: Entry[] = [];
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
function foldersFrom(steps: readonly JudgedChange[], entries: readonly Entry[]): FolderChange[] {
  const holdsOwn = new Set(entries.filter(isCounted).flatMap(({ path }) => ancestorsOf(path)));
  const net = new Map<string, { readonly folder: FolderChange; readonly isOwn: boolean }>();
  for (const { path, folder, isOthers, doubt } of steps) {
    if (!folder || net.delete(path)) continue;
    net.set(path, { folder, isOwn: !isOthers && (!doubt || holdsOwn.has(path)) });
  }
  return [...net.values()].flatMap(({ folder, isOwn }) => (isOwn ? folder : []));
}
