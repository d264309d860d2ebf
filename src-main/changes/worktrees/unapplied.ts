import { withAncestors } from '../../base/relative-paths';
import { isSameVersion, type Checkpoint } from '../../checkpoints/checkpoint';
import type { FileChange } from '../../checkpoints/difference';
import type { OpenStore } from '../../checkpoints/open-store';
import type { Settled, Shift } from '../../sessions/worktrees';
import { carry } from '../carry';

export interface Starts {
  readonly start: Checkpoint;
  readonly settled: readonly Settled[];
}

/**
 * What a worktree has that its project has not been given. Each file starts as it was when the worktree
 * was made, with the settled changes carried into it. So an Apply that is undone comes out again, in any order.
 */
export async function unapplied(
  { objects }: OpenStore,
  { start, settled }: Starts,
  now: Checkpoint,
  sinceStart: readonly FileChange[],
): Promise<Shift[]> {
  const shifts = new Map(
    sinceStart.map(({ path, before, after }) => [path, { path, from: before, to: after }]),
  );
  const inForce = settled.flatMap(({ shifts: all, paths }) => {
    const own = new Set(paths);
    return all.filter(({ path }) => own.has(path));
  });

  if (inForce.length > 0) {
    const [first, current] = await Promise.all([objects.files(start), objects.files(now)]);
    const leftOut = new Map(now.leftOut);
    for (const [path, own] of Map.groupBy(inForce, (shift) => shift.path)) {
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
