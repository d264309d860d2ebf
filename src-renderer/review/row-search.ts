// Finds rows in the list of diffs, including after the list has changed.
import type { Diff } from '../content/diff/diff';
import { anchorOf, locate } from './anchors';
import type { Cursor } from './review';
import type { Row } from './review-rows';

/** The row of a cursor's last line, or else of its file's header. */
export function rowOf(rows: readonly Row[], cursor: Cursor | null): number {
  const at = cursor?.lines?.to;
  const fits = (row: Row): boolean =>
    at === undefined
      ? row.kind === 'file'
      : row.kind === 'line' && [row.at, row.beside].includes(at);
  return rows.findIndex((row) => row.section?.file.path === cursor?.path && fits(row));
}

export function diffIn(rows: readonly Row[], path: string): Diff | undefined {
  const row = rows.find((one) => one.kind === 'line' && one.section.file.path === path);
  return row?.kind === 'line' ? row.diff : undefined;
}

/** Finds a line in a newer diff by its text, because its number may have changed. */
export function relocateLine(earlier: Diff, at: number, later: Diff): number | undefined {
  if (earlier === later) return at;
  return locate(later.lines, anchorOf(earlier.lines, { start: at, end: at + 1 }))?.start;
}

/** Finds a row in a newer list, or else the next row of the same file. Returns -1 if neither exists. */
export function relocateRow(rows: readonly Row[], row: Row): number {
  if (!('diff' in row)) return rows.findIndex(({ key }) => key === row.key);
  const { path } = row.section.file;
  const diff = diffIn(rows, path);
  if (!diff) return -1;
  const at = relocateLine(row.diff, row.at, diff) ?? row.at;
  const isIt = (one: Row): boolean =>
    one.kind === row.kind && (one.at === at || (one.kind === 'line' && one.beside === at));
  const isInDiff = (one: Row): boolean => 'diff' in one && one.diff === diff;
  const same = rows.findIndex((one) => isInDiff(one) && isIt(one));
  return same >= 0 ? same : rows.findIndex((one) => isInDiff(one) && 'at' in one && one.at >= at);
}

/** Returns the index of a file's header, or of the next file's header if the file is no longer listed. */
export function headerFrom(rows: readonly Row[], path: string): number {
  return rows.findIndex((row) => row.kind === 'file' && row.section.file.path >= path);
}
