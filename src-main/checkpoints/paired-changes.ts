import { changesIn, listingFlags } from '../git/diff-output';
import { linkMode } from '../hosts/disk';
import type { Version } from './checkpoint';
import type { ObjectStore } from './store/object-store';

export interface Pair {
  readonly path: string;
  readonly before: Version | null;
  readonly after: Version | null;
}

export interface Counted {
  /** Set for a rename, whose `before` is the version that had that path. */
  readonly oldPath?: string;
  /** Lines. Null for what is not text, and for a version that the store has lost. */
  readonly added: number | null;
  readonly removed: number | null;
}

/** Has git count the lines and find the renames among any versions that a store holds. */
export async function withCounts<Given extends Pair>(
  objects: ObjectStore,
  pairs: readonly Given[],
): Promise<(Given & Counted)[]> {
  if (pairs.length === 0) return [];
  const held = await objects.sizes(pairs.flatMap(idsOf));
  const isHeld = (pair: Pair): boolean => idsOf(pair).every((id) => held.has(id));

  // Each file is named by its place in the list, since a path outside the folder cannot be in a tree.
  const treeOf = (side: 'before' | 'after'): string[] =>
    pairs.flatMap((pair, place) => {
      const version = isHeld(pair) && pair[side];
      if (!version) return [];
      return `${version.mode === linkMode ? 120000 : 100644} blob ${version.id}\t${place}\n`;
    });
  const input = [...treeOf('before'), '\n', ...treeOf('after'), '\n'].join('');
  const trees = String((await objects.git(['mktree', '--batch'], { input })).output).split('\n', 2);
  const listing = await objects.git(['diff-tree', ...listingFlags, '--find-renames', ...trees]);

  const counted = pairs.map((pair): (Given & Counted) | null => {
    const lines = isHeld(pair) ? 0 : null;
    return { ...pair, added: lines, removed: lines };
  });
  for (const { path: place, oldPath: oldPlace, lines } of changesIn(listing)) {
    const [file, source] = [counted[Number(place)], counted[Number(oldPlace)]];
    if (!file) continue;
    const renamed = source && { oldPath: source.path, before: source.before };
    counted[Number(place)] = { ...file, ...lines, ...renamed };
    if (source) counted[Number(oldPlace)] = null;
  }
  return counted.filter((file) => file !== null);
}

export function idsOf({ before, after }: Pair): string[] {
  return [before?.id ?? [], after?.id ?? []].flat();
}
