import type { HostFolder, RunResult } from '../hosts/host';
import { entriesIn, fieldsOf, git } from './git';

export interface RawSide {
  /** All zeros for a file on disk that git has not hashed. */
  readonly id: string;
  /** The mode as git prints it, such as `100644`. */
  readonly mode: string;
}

export interface RawChange {
  readonly path: string;
  /** Set for a rename. */
  readonly oldPath?: string;
  readonly before: RawSide | null;
  readonly after: RawSide | null;
  /** Undefined for a folder, and for a file whose times changed but whose content did not. */
  readonly lines?: { readonly added: number | null; readonly removed: number | null };
}

/** The flags that make a diff command print the format that `changesIn` parses. */
export const listingFlags = ['-z', '--raw', '--numstat', '--no-abbrev'];

/** Turns off external diff programs. Clean filters must still run, or every LFS file would differ. */
export const plainDiffFlags = ['--no-ext-diff', '--no-textconv', '--no-color'];

/** Parses `--raw -z` output. With `--numstat`, the line counts of all files follow the raw entries. */
export function changesIn(result: RunResult): RawChange[] {
  const fields = fieldsOf(result).values();
  const next = (): string => fields.next().value ?? '';
  const changes: RawChange[] = [];
  const counts = new Map<string, RawChange['lines']>();

  for (const field of fields) {
    if (field.startsWith(':')) {
      const [oldMode, newMode, oldId, newId, status] = field.slice(1).split(' ');
      const oldPath = status?.startsWith('R') ? next() : undefined;
      const [before, after] = [sideOf(oldMode, oldId), sideOf(newMode, newId)];
      changes.push({ path: next(), oldPath, before, after });
    } else {
      const [added, removed, ...name] = field.split('\t');
      // For a rename the path is empty, and the old and new paths follow as separate fields.
      if (name[0] === '' && name.length === 1) next();
      const path = name.join('\t') || next();
      counts.set(path, { added: countOf(added), removed: countOf(removed) });
    }
  }
  return changes.map((change) =>
    isFolder(change) ? change : { ...change, lines: counts.get(change.path) },
  );
}

const rawFlags = [
  '-z',
  '--raw',
  '--no-abbrev',
  '--no-renames',
  '--relative',
  '--ignore-submodules',
];

/** The files in the folder that differ between two commits. */
export async function changesBetween(
  folder: HostFolder,
  from: string,
  to: string,
): Promise<RawChange[]> {
  return changesIn(await git(folder, ['diff-tree', '-r', ...rawFlags, from, to, '--']));
}

export async function stagedChanges(folder: HostFolder): Promise<RawChange[]> {
  const flags = ['--cached', '--ita-invisible-in-index', ...rawFlags];
  return changesIn(await git(folder, ['diff-index', ...flags, 'HEAD', '--']));
}

/** A commit's files in the folder, without its submodules. */
export async function filesOfCommit(
  folder: HostFolder,
  commit: string,
): Promise<Map<string, RawSide>> {
  const entries = entriesIn(await git(folder, ['ls-tree', '-r', '-z', commit]));
  const blobs = entries.filter(({ columns: [, type] }) => type === 'blob');
  return new Map(blobs.map(({ path, columns: [mode = '', , id = ''] }) => [path, { id, mode }]));
}

function isFolder({ before, after }: RawChange): boolean {
  return (before ?? after)?.mode === '040000';
}

function sideOf(mode = '', id = ''): RawSide | null {
  return Number(mode) === 0 ? null : { id, mode };
}

function countOf(field = '-'): number | null {
  return field === '-' ? null : Number(field);
}
