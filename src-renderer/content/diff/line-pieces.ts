import { diffWordsWithSpace } from 'diff';
import type { DiffLine } from '#contract/diff';
import type { Line } from '../highlight-messages';

export interface Piece {
  readonly text: string;
  readonly color?: string;
  readonly isChanged: boolean;
}

const longestCompared = 1000;
const maxEdits = 60;
/** If two lines share less than this fraction, marking the changed words would only be noise. */
const minInCommon = 0.4;

/** A line's text, cut wherever its colour changes or a changed word begins or ends. */
export function piecesOf(
  text: string,
  tokens: Line['tokens'] | undefined,
  changed: readonly (readonly [number, number])[],
): Piece[] {
  const colours: { end: number; color?: string }[] = [];
  for (const { content, color } of tokens ?? []) {
    colours.push({ end: (colours.at(-1)?.end ?? 0) + content.length, color });
  }
  const ends = new Set([...colours.map(({ end }) => end), ...changed.flat(), text.length]);
  const cuts = [...ends].filter((end) => end > 0 && end <= text.length).sort((a, b) => a - b);
  return cuts.map((end, index) => ({
    text: text.slice(cuts[index - 1] ?? 0, end),
    color: colours.find((run) => run.end >= end)?.color,
    isChanged: changed.some(([from, to]) => from < end && end <= to),
  }));
}

/** Returns the character ranges in which a line differs from its counterpart in the other version. */
export function changedWords(line: DiffLine, partner: DiffLine | undefined): [number, number][] {
  if (!partner || Math.max(line.text.length, partner.text.length) > longestCompared) return [];
  const [before, after] = line.sign === '-' ? [line, partner] : [partner, line];
  const parts = diffWordsWithSpace(before.text, after.text, { maxEditLength: maxEdits }) ?? [];
  const ranges: [number, number][] = [];
  let [at, common] = [0, 0];
  for (const { value, added, removed } of parts) {
    if (line.sign === '-' ? added : removed) continue;
    const last = ranges.at(-1);
    if (!added && !removed) common += value.trim().length;
    else if (last && line.text.slice(last[1], at).trim() === '') last[1] = at + value.length;
    else ranges.push([at, at + value.length]);
    at += value.length;
  }
  const shorter = Math.min(before.text.trim().length, after.text.trim().length);
  return common >= shorter * minInCommon ? ranges : [];
}
