// Finding rows, and finding them again once the list has changed.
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

/** Where a line of one diff is in a newer one. It is found by its text, as its number may have changed. */
export function lineAgain(earlier: Diff, at: number, later: Diff): number | undefined {
  if (earlier === later) return at;
  return locate(later.lines, anchorOf(earlier.lines, { start: at, end: at + 1 }))?.start;
}

/** Where a row of an earlier list is now, or the first after it in its file. -1 if it has gone. */
export function rowAgain(rows: readonly Row[], row: Row): number {
  if (!('diff' in row)) return rows.findIndex(({ key }) => key === row.key);
  const { path } = row.section.file;
  const diff = diffIn(rows, path);
  if (!diff) return -1;
  const at = lineAgain(row.diff, row.at, diff) ?? row.at;
  const isIt = (one: Row): boolean =>
    one.kind === row.kind && (one.at === at || (one.kind === 'line' && one.beside === at));
  const isInDiff = (one: Row): boolean => 'diff' in one && one.diff === diff;
  const same = rows.findIndex((one) => isInDiff(one) && isIt(one));
  return same >= 0 ? same : rows.findIndex((one) => isInDiff(one) && 'at' in one && one.at >= at);
}

/** That of a file, or of the next one if the file has gone from the list. */
export function headerFrom(rows: readonly Row[], path: string): number {
  return rows.findIndex((row) => row.kind === 'file' && row.section.file.path >= path);
}
