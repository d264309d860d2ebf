import type { DiffLine, Span } from '#contract/diff';
import type { Comment } from '#contract/review';
import { codeOf, isOn } from '../../content/diff/diff';

export type Anchor = Pick<Comment, 'side' | 'line' | 'code'>;

/** What a run of a diff's lines is known by, whatever is later put above it. */
export function anchorOf(lines: readonly DiffLine[], { start, end }: Span): Anchor {
  const chosen = lines.slice(start, end);
  const has = (sign: DiffLine['sign']): boolean => chosen.some((line) => line.sign === sign);
  const side = has('-') && !has('+') ? 'old' : 'new';
  const own = chosen.filter((line) => isOn(side, line));
  return { side, line: own[0]?.[side] ?? 0, code: own.map(codeOf) };
}

/** Where an anchor's code is now. Of several places, the nearest to where it was. */
export function locate(lines: readonly DiffLine[], { side, line, code }: Anchor): Span | null {
  const own = lines.flatMap((one, index) => (isOn(side, one) ? index : []));
  const textAt = (at: number): string | undefined => {
    const found = lines[own[at] ?? -1];
    return found && codeOf(found);
  };
  const fits = (at: number): boolean => code.every((text, more) => textAt(at + more) === text);

  for (let distance = 0; distance <= Math.max(line, own.length); distance++) {
    const at = [line - 1 + distance, line - 1 - distance].find(fits);
    if (at !== undefined) return { start: own[at] ?? 0, end: (own[at + code.length - 1] ?? 0) + 1 };
  }
  return null;
}
