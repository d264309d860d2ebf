import type { DiffLine, Span } from '#contract/diff';
import type { Comment } from '#contract/review';
import { codeOf, isOn, type Side } from '../content/diff/diff';

export type Anchor = Pick<Comment, 'side' | 'line' | 'code' | 'around'>;

/** One weight for each line of `around`. Nearer lines are better evidence of a match. */
const neighbourWeights = [1, 2, 4, 4, 2, 1];

/** How far changed code can have grown, with the lines below it still counting as its neighbours. */
const mostAddedLines = 50;

/** Braces and blank lines occur everywhere, so they are no evidence of a match. */
const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** One version's lines in a diff. */
class Version {
  readonly indexes: number[] = [];

  constructor(
    private readonly lines: readonly DiffLine[],
    side: Side,
  ) {
    for (const [index, line] of lines.entries()) if (isOn(side, line)) this.indexes.push(index);
  }

  textAt(at: number): string | undefined {
    const line = this.lines[this.indexes[at] ?? -1];
    return line && codeOf(line);
  }

  around(at: number, length: number): string[] {
    const offsets = [-3, -2, -1, length, length + 1, length + 2];
    return offsets.map((offset) => this.textAt(at + offset) ?? '');
  }
}

/** Identifies lines by their text and neighbours, so that they can be found after their numbers change. */
export function anchorOf(lines: readonly DiffLine[], { start, end }: Span): Anchor {
  const chosen = lines.slice(start, end);
  const has = (sign: DiffLine['sign']): boolean => chosen.some((line) => line.sign === sign);
  // A selection that begins and ends on removed lines, like a drag down the left side, is on the old side.
  const isBetweenRemoved = chosen[0]?.sign === '-' && chosen.at(-1)?.sign === '-';
  const side = isBetweenRemoved || (has('-') && !has('+')) ? 'old' : 'new';
  const own = chosen.filter((line) => isOn(side, line));
  const line = own[0]?.[side] ?? 0;
  const around = new Version(lines, side).around(line - 1, own.length);
  return { side, line, code: own.map(codeOf), around };
}

/** Finds an anchor's code, preferring matching neighbours and then the nearest line. Null if unsure. */
export function locate(
  lines: readonly DiffLine[],
  { side, line, code, around }: Anchor,
): Span | null {
  const version = new Version(lines, side);
  const found = [...version.indexes.keys()]
    .filter((at) => code.every((text, more) => version.textAt(at + more) === text))
    .map((at) => {
      const now = version.around(at, code.length);
      const weights = neighbourWeights.map((weight, index) => {
        const text = now[index] ?? '';
        return text === around[index] ? (hasWords(text) ? weight : 0) : null;
      });
      const isUntouched = !weights.includes(null);
      const proof = weights.reduce<number>(
        (sum, weight) => sum + (weight ?? 0),
        Number(isUntouched),
      );
      return { at, proof, distance: Math.abs(at + 1 - line) };
    });
  const [best] = found.sort((a, b) => b.proof - a.proof || a.distance - b.distance);
  const isSole = found.length === 1 && code.some(hasWords);
  if (!best || (best.proof === 0 && !isSole)) return null;
  const { indexes } = version;
  return { start: indexes[best.at] ?? 0, end: (indexes[best.at + code.length - 1] ?? 0) + 1 };
}

/** Finds where an anchor's code was, after that code has changed: between the lines that surrounded it. */
export function locateChanged(
  lines: readonly DiffLine[],
  { side, line, code, around }: Anchor,
): Span | null {
  const version = new Version(lines, side);
  const { indexes } = version;
  /** Finds the gap between two lines that best fits some of the neighbours, or else returns undefined. */
  const bestGap = (neighbours: readonly number[], near: number): number | undefined =>
    [...indexes.keys(), indexes.length]
      .map((at) => {
        const now = version.around(at, 0);
        const same = neighbours.filter(
          (one) => now[one] === around[one] && hasWords(now[one] ?? ''),
        );
        return { at, proof: same.reduce((sum, one) => sum + (neighbourWeights[one] ?? 0), 0) };
      })
      .filter(({ proof }) => proof > 0)
      .sort((a, b) => b.proof - a.proof || Math.abs(a.at - near) - Math.abs(b.at - near))[0]?.at;

  const start = bestGap([0, 1, 2], line - 1);
  const expectedEnd = (start ?? line - 1) + code.length;
  const end = bestGap([3, 4, 5], expectedEnd);
  const fits =
    end !== undefined &&
    (start === undefined || (end >= start && end <= expectedEnd + mostAddedLines));
  const last = indexes[Math.max(0, Math.min(fits ? end : expectedEnd, indexes.length) - 1)];
  return last === undefined ? null : { start: last, end: last + 1 };
}
