// What a worktree has done that its project lacks now.
import { withAncestors } from '../../base/relative-paths';
import type { CarriedChange, FileChange } from '../../checkpoints/change-sets';
import { isSameVersion, type Checkpoint, type Version } from '../../checkpoints/checkpoint';
import type { Pair } from '../../checkpoints/paired-changes';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import { carry } from '../../undo/carry';
import type { Upstream } from '../../undo/upstream';

export interface WorktreeState {
  readonly start: Checkpoint;
  readonly now: Checkpoint;
  readonly sinceStart: readonly Pair[];
  /** What set-ups changed, what was copied from the project and what Applies carried, the oldest first. */
  readonly carried: readonly CarriedChange[];
  /** Null where the worktree's history is not known. */
  readonly upstream: Upstream | null;
}

export interface Unapplied extends FileChange {
  /** It only takes back what the project has, and git may have done that, as in a stash or a switch. */
  readonly mayBeAccident: boolean;
}

/**
 * Each file starts from the version that it would have without the session's work, with those of the
 * carried changes that the project still has. So work that was undone or discarded there is offered again.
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

  const shifts: Unapplied[] = [];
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
    shifts.push({ path, from, to, mayBeAccident: isExposed && isSameVersion(base ?? null, to) });
  }
  return shifts;
}

async function withCarried(
  objects: ObjectStore,
  base: Version | null,
  carried: readonly CarriedChange[],
  inProject: Version | null,
): Promise<Version | null> {
  // The project is known to have all changes up to the last one whose result it holds.
  const lastHeld = carried.findLastIndex(({ to }) => isSameVersion(to, inProject));
  let version = base;
  for (const [at, shift] of carried.entries()) {
    const mayBeDiscarded = shift.kind !== 'set-up' && at > lastHeld;
    if (mayBeDiscarded && (await isDiscarded(objects, shift, inProject))) continue;
    const next = await carry(objects, version, shift);
    if (typeof next.how === 'string') version = next.version;
  }
  return version;
}

/** A change whose lines the user has edited since conflicts, and is not discarded. */
async function isDiscarded(
  objects: ObjectStore,
  shift: FileChange,
  inProject: Version | null,
): Promise<boolean> {
  const { version, how } = await carry(objects, inProject, shift);
  return typeof how === 'string' && !isSameVersion(version, inProject);
}
