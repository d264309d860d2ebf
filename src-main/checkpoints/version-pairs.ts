import { changesIn, listingFlags } from '../git/diff-output';
import { linkMode } from '../hosts/disk';
import type { Version } from './checkpoint';
import type { ObjectStore } from './store/object-store';

export interface VersionPair {
  readonly path: string;
  readonly before: Version | null;
  readonly after: Version | null;
}

export interface LineCounts {
  /** Set for a rename. `before` is then the version of the file at this old path. */
  readonly oldPath?: string;
  /** Line counts. They are null for a binary file, and if the store has lost one of the versions. */
  readonly added: number | null;
  readonly removed: number | null;
}

/** Adds line counts to pairs of stored versions, and merges the two halves of each rename into one pair. */
export async function withCounts<Given extends VersionPair>(
  objects: ObjectStore,
  pairs: readonly Given[],
): Promise<(Given & LineCounts)[]> {
  if (pairs.length === 0) return [];
  const held = await objects.sizes(pairs.flatMap(idsOf));
  const isHeld = (pair: VersionPair): boolean => idsOf(pair).every((id) => held.has(id));

  // Git compares two temporary trees, in which each file is named by its array index. Real paths would not
  // work, because a tree cannot hold a path outside the folder.
  const treeOf = (side: 'before' | 'after'): string[] =>
    pairs.flatMap((pair, place) => {
      const version = isHeld(pair) && pair[side];
      if (!version) return [];
      return `${version.mode === linkMode ? 120000 : 100644} blob ${version.id}\t${place}\n`;
    });
  const input = [...treeOf('before'), '\n', ...treeOf('after'), '\n'].join('');
  const trees = String((await objects.git(['mktree', '--batch'], { input })).output).split('\n', 2);
  const listing = await objects.git(['diff-tree', ...listingFlags, '--find-renames', ...trees]);

  const counted = pairs.map((pair): (Given & LineCounts) | null => {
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

export function idsOf({ before, after }: VersionPair): string[] {
  return [before?.id ?? [], after?.id ?? []].flat();
}
