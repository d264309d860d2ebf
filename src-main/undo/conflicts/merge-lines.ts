import { aligned, type Lines } from '../line-changes';

/** `at` is the index of the first of `mine` in my version, or of the line that follows if `mine` is empty. */
export interface LineConflict {
  readonly at: number;
  /** The same index for `theirs`, in their version. */
  readonly theirsAt: number;
  readonly mine: Lines;
  readonly theirs: Lines;
}

/**
 * A three-way merge that returns its conflicts as objects, where `git merge-file` would write
 * markers into the text. Like git, it treats changes to adjacent lines as a conflict.
 */
export function mergeLines(base: Lines, mine: Lines, theirs: Lines): (string | LineConflict)[] {
  const inMine = [...aligned(base, mine), mine.length];
  const inTheirs = [...aligned(base, theirs), theirs.length];
  const parts: (string | LineConflict)[] = [];
  let [baseFrom, mineFrom, theirsFrom] = [0, 0, 0];

  // The lines that all three versions have divide the texts into sections, which are merged one by one.
  for (const [baseTo, mineTo] of inMine.entries()) {
    const theirsTo = inTheirs[baseTo] ?? -1;
    if (mineTo < 0 || theirsTo < 0) continue;
    const [own, other] = [mine.slice(mineFrom, mineTo), theirs.slice(theirsFrom, theirsTo)];
    const [was, ownText, otherText] = [base.slice(baseFrom, baseTo), own, other].map((lines) =>
      lines.join(''),
    );
    if (ownText === was) parts.push(otherText ?? '');
    else if (otherText === was || otherText === ownText) parts.push(ownText ?? '');
    else parts.push(...narrowed({ at: mineFrom, theirsAt: theirsFrom, mine: own, theirs: other }));
    parts.push(base[baseTo] ?? '');
    [baseFrom, mineFrom, theirsFrom] = [baseTo + 1, mineTo + 1, theirsTo + 1];
  }
  return parts;
}

/** Trims the leading and trailing lines that both sides share from a conflict. */
function narrowed({ at, theirsAt, mine, theirs }: LineConflict): (string | LineConflict)[] {
  const shortest = Math.min(mine.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && mine[head] === theirs[head]) head++;
  while (head + tail < shortest && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const middleOf = (lines: Lines): Lines => lines.slice(head, lines.length - tail);
  return [
    mine.slice(0, head).join(''),
    { at: at + head, theirsAt: theirsAt + head, mine: middleOf(mine), theirs: middleOf(theirs) },
    mine.slice(mine.length - tail).join(''),
  ];
}
