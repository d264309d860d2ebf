import type { Span } from '#contract/diff';
import type { Diff } from './diff';

export type DiffRow =
  /** A bar replaces the hidden lines in `gap`, and heads the `hunk` that follows. */
  | { readonly kind: 'bar'; readonly at: number; readonly gap?: Span; readonly hunk?: Span }
  /** In a split view, `at` is the left line and `beside` is the added line that replaces it. */
  | { readonly kind: 'line'; readonly at: number; readonly beside?: number };

/** Returns the rows for a diff's hunks and for the unchanged lines that the user has `opened`. */
export function rowsOf(diff: Diff, opened: readonly Span[], isSplit: boolean): DiffRow[] {
  const { lines, hunks } = diff;
  const hunkAt = new Map(hunks.map((hunk) => [hunk.start, hunk]));
  const rows: DiffRow[] = [];
  let next = 0;

  for (const { start, end } of [...hunks, ...opened].sort((a, b) => a.start - b.start)) {
    for (let at = Math.max(start, next); at < Math.min(end, lines.length); next = ++at) {
      const gap = at > next ? { start: next, end: at } : undefined;
      const hunk = hunkAt.get(at);
      if (gap ?? hunk) rows.push({ kind: 'bar', at, gap, hunk });

      const sign = lines[at]?.sign;
      const partner = isSplit && sign !== ' ' ? diff.partnerOf(at) : undefined;
      if (sign !== '+' || partner === undefined) rows.push({ kind: 'line', at, beside: partner });
    }
  }
  const rest = { start: next, end: lines.length };
  if (next < lines.length) rows.push({ kind: 'bar', at: lines.length, gap: rest });
  return rows;
}
