import type { DiffLine, Span } from '#contract/diff';
import type { Comment } from '#contract/review';
import { codeOf, isOn, type Side } from '../../content/diff/diff';

export type Anchor = Pick<Comment, 'side' | 'line' | 'code' | 'around'>;

/** A brace or an empty line is everywhere, and proves nothing. */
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

/** What a run of a diff's lines is known by, whatever is later put above it. */
export function anchorOf(lines: readonly DiffLine[], { start, end }: Span): Anchor {
  const chosen = lines.slice(start, end);
  const has = (sign: DiffLine['sign']): boolean => chosen.some((line) => line.sign === sign);
  const side = has('-') && !has('+') ? 'old' : 'new';
  const own = chosen.filter((line) => isOn(side, line));
  const line = own[0]?.[side] ?? 0;
  const around = new Version(lines, side).around(line - 1, own.length);
  return { side, line, code: own.map(codeOf), around };
}

/** Where an anchor's code is now: with the most of its neighbours, and then nearest. Null if in doubt. */
export function locate(
  lines: readonly DiffLine[],
  { side, line, code, around }: Anchor,
): Span | null {
  const version = new Version(lines, side);
  const found = [...version.indexes.keys()]
    .filter((at) => code.every((text, more) => version.textAt(at + more) === text))
    .map((at) => {
      const kept = version.around(at, code.length).filter((text, index) => text === around[index]);
      const proof =
        kept.length === around.length ? around.length + 1 : kept.filter(hasWords).length;
      return { at, proof, distance: Math.abs(at + 1 - line) };
    });
  const [best] = found.sort((a, b) => b.proof - a.proof || a.distance - b.distance);
  const isSole = found.length === 1 && code.some(hasWords);
  if (!best || (best.proof === 0 && !isSole)) return null;
  const { indexes } = version;
  return { start: indexes[best.at] ?? 0, end: (indexes[best.at + code.length - 1] ?? 0) + 1 };
}
