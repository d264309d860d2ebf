import { withAncestors } from '../../base/relative-paths';
import type { Shift } from '../../checkpoints/change-sets';
import { isSameVersion, type Checkpoint } from '../../checkpoints/checkpoint';
import type { Pair } from '../../checkpoints/paired-changes';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { carry } from '../../undo/carry';

export interface Starts {
  readonly start: Checkpoint;
  /** What set-ups changed and earlier Applies carried, the oldest first. */
  readonly carried: readonly Shift[];
}

/**
 * What a worktree has that its project has not been given. Each file starts as it was when the worktree
 * was made, with the carried changes made to it. So an Apply that is undone comes out again, in any order.
 */
export async function unapplied(
  { objects }: OpenStore,
  { start, carried }: Starts,
  now: Checkpoint,
  sinceStart: readonly Pair[],
): Promise<Shift[]> {
  const shifts = new Map(
    sinceStart.map(({ path, before, after }) => [path, { path, from: before, to: after }]),
  );

  if (carried.length > 0) {
    const [first, current] = await Promise.all([objects.files(start), objects.files(now)]);
    const leftOut = new Map(now.leftOut);
    for (const [path, own] of Map.groupBy(carried, (shift) => shift.path)) {
      let from = first.get(path) ?? null;
      for (const shift of own) {
        const { version, how } = await carry(objects, from, shift);
        if (typeof how === 'string') from = version;
      }
      const to = current.get(path) ?? null;
      const isUnknown = !to && withAncestors(path).some((one) => leftOut.has(one));
      if (isUnknown && !shifts.has(path)) continue;
      shifts.set(path, { path, from, to });
    }
  }
  return [...shifts.values()].filter(({ from, to }) => !isSameVersion(from, to));
}
