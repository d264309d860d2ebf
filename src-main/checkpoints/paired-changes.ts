import { changesIn, listingFlags, type RawChange } from '../git/diff-output';
import { asFields, firstLineOf } from '../git/git';
import { linkMode } from '../hosts/disk';
import type { Version } from './checkpoint';
import type { ObjectStore } from './object-store';

export interface Pair {
  readonly path: string;
  readonly before: Version | null;
  readonly after: Version | null;
}

/** Has git count the lines and find the renames among any versions that a store holds. */
export async function changesAmong(
  objects: ObjectStore,
  pairs: readonly Pair[],
): Promise<RawChange[]> {
  if (pairs.length === 0) return [];
  const scratch = `${objects.path}/merging/pairs`;
  await objects.host.disk.removeTree(scratch);
  await objects.host.disk.makeTree(scratch);

  const treeOf = async (side: 'before' | 'after'): Promise<string> => {
    const entries = pairs.flatMap(({ path, [side]: version }) =>
      version ? `${version.mode === linkMode ? 120000 : 100644} ${version.id}\t${path}` : [],
    );
    const env = { GIT_INDEX_FILE: `${scratch}/${side}` };
    await objects.git(['update-index', '-z', '--index-info'], { env, input: asFields(entries) });
    return firstLineOf(await objects.git(['write-tree'], { env }));
  };
  const trees = [await treeOf('before'), await treeOf('after')];
  return changesIn(
    await objects.git(['diff-tree', '-r', ...listingFlags, '--find-renames', ...trees]),
  );
}
