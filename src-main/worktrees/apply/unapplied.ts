// Finds the changes in a worktree that the project's folder does not have now.
import { withAncestors } from '../../base/relative-paths';
import type { CarriedChange, FileChange } from '../../checkpoints/change-sets';
import { isSameVersion, type Checkpoint, type Version } from '../../checkpoints/checkpoint';
import type { VersionPair } from '../../checkpoints/version-pairs';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import { mergeChange } from '../../undo/merge-change';
import type { Upstream } from '../../undo/upstream';

export interface WorktreeState {
  readonly start: Checkpoint;
  readonly now: Checkpoint;
  readonly sinceStart: readonly VersionPair[];
  /** The changes made by set-up commands, copied from the project, or applied earlier. Oldest first. */
  readonly carried: readonly CarriedChange[];
  /** Null where the worktree's history is not known. */
  readonly upstream: Upstream | null;
}

export interface Unapplied extends FileChange {
  /** The change only restores the base version, as a stash or a branch switch can do by accident. */
  readonly mayBeAccident: boolean;
}

/**
 * Compares each file with a baseline: its version without the session's work, plus the `carried` changes that
 * the project still has. As a result, work that was undone or discarded in the project is offered again.
 */
export async function unapplied(
  objects: ObjectStore,
  { start, now, sinceStart, carried, upstream }: WorktreeState,
  readProject: (paths: readonly string[]) => Promise<Map<string, Version>>,
): Promise<Unapplied[]> {
  const changed = new Set(sinceStart.map(({ path }) => path));
  const carriedByPath = Map.groupBy(carried, ({ path }) => path);
  const brought = upstream?.paths ?? new Set();
  const paths = [...changed.union(carriedByPath).union(brought)];
  const [first, current, project] = await Promise.all([
    objects.files(start, paths),
    objects.files(now, paths),
    readProject([...carriedByPath.keys()]),
  ]);
  const leftOut = new Map(now.leftOut);

  const fileChanges: Unapplied[] = [];
  for (const path of paths) {
    const to = current.get(path) ?? null;
    const isUnknown =
      !to && !changed.has(path) && withAncestors(path).some((one) => leftOut.has(one));
    if (isUnknown) continue;
    const base = brought.has(path) ? await upstream?.versionOf(path, to) : first.get(path);
    const own = carriedByPath.get(path) ?? [];
    const from = await withCarried(objects, base ?? null, own, project.get(path) ?? null);
    if (isSameVersion(from, to)) continue;
    const isExposed = now.head !== start.head || own.some(({ kind }) => kind === 'attachment');
    fileChanges.push({
      path,
      from,
      to,
      mayBeAccident: isExposed && isSameVersion(base ?? null, to),
    });
  }
  return fileChanges;
}

async function withCarried(
  objects: ObjectStore,
  base: Version | null,
  carried: readonly CarriedChange[],
  inProject: Version | null,
): Promise<Version | null> {
  // If the project's file equals the result of some change, the project has that change and all earlier ones.
  const lastHeld = carried.findLastIndex(({ to }) => isSameVersion(to, inProject));
  let version = base;
  for (const [at, fileChange] of carried.entries()) {
    const mayBeDiscarded = fileChange.kind !== 'set-up' && at > lastHeld;
    if (mayBeDiscarded && (await isDiscarded(objects, fileChange, inProject))) continue;
    const next = await mergeChange(objects, version, fileChange);
    if (next.how !== 'conflict') version = next.version;
  }
  return version;
}

/** Whether the project lacks a change. A conflict means that the user edited the change and kept it. */
async function isDiscarded(
  objects: ObjectStore,
  fileChange: FileChange,
  inProject: Version | null,
): Promise<boolean> {
  const { version, how } = await mergeChange(objects, inProject, fileChange);
  return how !== 'conflict' && !isSameVersion(version, inProject);
}
