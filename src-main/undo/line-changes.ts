// Removes one change, line by line, from a text that has been edited since. A three-way merge would reject a
// whole hunk if any of its lines had been edited. This code leaves only the edited lines in place.
import { diffArrays } from 'diff';

/** Aligning texts that differ in more lines than this would stall the main thread. */
const mostChangedLines = 2000;

export type Lines = readonly string[];

interface Hunk {
  /** The range of added lines in the text after the change. `end` is exclusive. */
  readonly start: number;
  readonly end: number;
  readonly removed: Lines;
}

/** Each line keeps its line end. */
export function splitLines(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/);
}

/** Returns undefined for a binary file. Latin-1 maps each byte to one character, so any encoding survives. */
export function linesOf(bytes: Buffer | undefined): Lines | undefined {
  if (bytes?.includes(0)) return undefined;
  return splitLines(bytes?.toString('latin1') ?? '');
}

export function bytesOf(lines: Lines, lineEnd = '\n'): Buffer {
  const ended = lines.map((line, at) =>
    line.endsWith('\n') || at === lines.length - 1 ? line : line + lineEnd,
  );
  return Buffer.from(ended.join(''), 'latin1');
}

/**
 * Removes the change from `before` to `after` from `current`. With `onlyUntouched`, a hunk is removed only if
 * nobody has edited it since. `isWhole` is true if every hunk was either unedited or already removed.
 */
export function withoutChange(
  current: Lines,
  { before, after }: { before: Lines; after: Lines },
  onlyUntouched = false,
): { lines: Lines; isWhole: boolean } {
  const places = aligned(after, current);
  const replaced = new Map<number, Lines>();
  const inserted = new Map<number, Lines>();
  let isWhole = true;

  for (const { start, end, removed } of hunksBetween(before, after)) {
    const left = places.slice(start, end).filter((place) => place >= 0);
    const above = places.findLast((place, at) => at < start && place >= 0) ?? -1;
    const below = places.find((place, at) => at >= end && place >= 0) ?? current.length;
    const isUntouched = end > start ? left.length === end - start : below - above === 1;
    const isReverted = current.slice(above + 1, below).join('') === removed.join('');
    isWhole &&= isUntouched || isReverted;
    if (onlyUntouched && !isUntouched) continue;

    if (end === start) {
      const between = new Set(current.slice(above + 1, below));
      inserted.set(
        above + 1,
        removed.filter((line) => !between.has(line)),
      );
    }
    for (const place of left) {
      const counterpart = places.indexOf(place, start) - start;
      const isLineForLine = removed.length === end - start;
      const first = place === left[0] ? removed : [];
      replaced.set(place, isLineForLine ? removed.slice(counterpart, counterpart + 1) : first);
    }
  }
  const lines = current.flatMap((line, at) => [
    ...(inserted.get(at) ?? []),
    ...(replaced.get(at) ?? [line]),
  ]);
  return { lines: [...lines, ...(inserted.get(current.length) ?? [])], isWhole };
}

function hunksBetween(before: Lines, after: Lines): Hunk[] {
  const hunks: Hunk[] = [];
  let [start, removedFrom] = [0, 0];
  for (const [end, place] of [...aligned(after, before), before.length].entries()) {
    if (place < 0) continue;
    const removed = before.slice(removedFrom, place);
    if (end > start || removed.length > 0) hunks.push({ start, end, removed });
    [start, removedFrom] = [end + 1, place + 1];
  }
  return hunks;
}

/** For each line of `one`, returns the index of the matching line in `other`, or -1. */
export function aligned(one: Lines, other: Lines): number[] {
  // Like git, first drop the lines that only one text has. That makes diffing a fully rewritten file cheap.
  const shared = (lines: Lines, others: ReadonlySet<string>): number[] =>
    lines.flatMap((line, at) => (others.has(line) ? at : []));
  const [ours, theirs] = [shared(one, new Set(other)), shared(other, new Set(one))];
  const parts = diffArrays(
    ours.map((at) => one[at]),
    theirs.map((at) => other[at]),
    { maxEditLength: mostChangedLines },
  );

  const places = one.map(() => -1);
  let [inOurs, inTheirs] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let step = 0; step < count && !added && !removed; step++) {
      places[ours[inOurs + step] ?? -1] = theirs[inTheirs + step] ?? -1;
    }
    if (!added) inOurs += count;
    if (!removed) inTheirs += count;
  }
  return places;
}
