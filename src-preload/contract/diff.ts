// A diff is sent as one string: every line of both versions, prefixed with a space, `+` or `-` as in git.
import { structuredPatch } from 'diff';

export interface DiffLine {
  readonly sign: ' ' | '+' | '-';
  /** Includes any trailing carriage return. */
  readonly text: string;
  /** Line numbers. In a version that lacks this line, the number is that of the previous line. */
  readonly old: number;
  readonly new: number;
  /** The line ends the file and has no newline. */
  readonly lacksEnd: boolean;
}

/** A range of indexes into a diff's lines. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const contextLines = 3;
const diffBudgetMs = 200;

export function parseDiff(body: string, skippedLines = 0): DiffLine[] {
  const lines: DiffLine[] = [];
  const records = body.split('\n');
  let [oldNumber, newNumber] = [skippedLines, skippedLines];
  for (const [index, record] of records.entries()) {
    const sign = record.charAt(0);
    if (sign !== ' ' && sign !== '+' && sign !== '-') continue;
    if (sign !== '+') oldNumber++;
    if (sign !== '-') newNumber++;
    const lacksEnd = records[index + 1]?.startsWith('\\') ?? false;
    lines.push({ sign, text: record.slice(1), old: oldNumber, new: newNumber, lacksEnd });
  }
  return lines;
}

/** Groups changed lines with their context. Changes whose context touches share a hunk. */
export function hunksOf(lines: readonly DiffLine[]): Span[] {
  const hunks: { start: number; end: number }[] = [];
  for (const [index, { sign }] of lines.entries()) {
    if (sign === ' ') continue;
    const start = Math.max(0, index - contextLines);
    const end = Math.min(lines.length, index + 1 + contextLines);
    const last = hunks.at(-1);
    if (last && start <= last.end) last.end = end;
    else hunks.push({ start, end });
  }
  return hunks;
}

/** Main uses this text to find the hunk that the user saw. */
export function textOfHunk(lines: readonly DiffLine[], { start, end }: Span): string {
  return lines
    .slice(start, end)
    .map(({ sign, text }) => sign + text)
    .join('\n');
}

/** The diff of a text that is wholly added, removed or unchanged. */
export function signed(sign: DiffLine['sign'], text: string): string {
  if (text === '') return '';
  const isEnded = text.endsWith('\n');
  const lines = isEnded ? text.slice(0, -1) : text;
  return `${sign}${lines.replaceAll('\n', `\n${sign}`)}\n${isEnded ? '' : '\\\n'}`;
}

/** Diffs two texts without git. On a timeout, the whole text is shown as replaced. */
export function diffOfTexts(oldText: string, newText: string): string {
  const options = { context: Infinity, timeout: diffBudgetMs };
  const patch = structuredPatch('', '', oldText, newText, '', '', options);
  if (!patch) return signed('-', oldText) + signed('+', newText);
  return patch.hunks[0]?.lines.join('\n') ?? signed(' ', newText);
}
