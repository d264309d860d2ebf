import type { LineMatch, TreeEntry } from '#contract/files';

export interface TreeRow {
  readonly kind: 'folder' | 'file' | 'match';
  readonly path: string;
  readonly label: string;
  /** 1 for the top level. */
  readonly level: number;
  readonly line?: number;
}

const byName = new Intl.Collator(undefined, { numeric: true });

/** Lists each folder's subfolders and then its files, in natural order. */
export function rowsOfTree(
  entries: readonly TreeEntry[],
  expanded: ReadonlySet<string>,
): TreeRow[] {
  const children = Map.groupBy(entries, ({ path }) => path.slice(0, path.lastIndexOf('/') + 1));
  const rowsIn = (prefix: string, level: number): TreeRow[] =>
    (children.get(prefix) ?? [])
      .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || byName.compare(a.path, b.path))
      .flatMap(({ path, isFolder }) => [
        { kind: isFolder ? 'folder' : 'file', path, label: path.slice(prefix.length), level },
        ...(expanded.has(path) ? rowsIn(`${path}/`, level + 1) : []),
      ]);
  return rowsIn('', 1);
}

export function rowsOfMatches(matches: readonly LineMatch[]): TreeRow[] {
  return [...Map.groupBy(matches, ({ path }) => path)].flatMap(([path, inFile]): TreeRow[] => [
    { kind: 'file', path, label: path, level: 1, line: inFile[0]?.line },
    ...inFile.map(({ line, text }): TreeRow => ({
      kind: 'match',
      path,
      label: text,
      level: 2,
      line,
    })),
  ]);
}
