import type { FileDiff } from '#contract/transcript';

const contextLines = 3;

/** Trims both texts to the changed lines and their context, so a small edit of a big file stays small. */
export function changedPart(oldText: string | null, newText: string): Omit<FileDiff, 'path'> {
  if (oldText === null) return { oldText, newText };
  const [before, after] = [oldText.split('\n'), newText.split('\n')];
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const skippedLines = Math.max(0, head - contextLines);
  const cut = (lines: string[]): string =>
    lines.slice(skippedLines, lines.length - Math.max(0, tail - contextLines)).join('\n');
  return { oldText: cut(before), newText: cut(after), skippedLines };
}
