export interface ReadLines {
  readonly lines: readonly string[];
  /** The number of the first line. Null if the tool did not number its lines. */
  readonly firstNumber: number | null;
  /** What the tool wrote after the numbered lines, such as how much of the file is left. */
  readonly remark: string;
}

const numberPrefix = /^ *(\d+)(?:\t|→|$)/;

/** Splits the output of a read into the file's lines. Claude Code and the built-in agent number them. */
export function readLinesOf(output: string): ReadLines {
  const all = output.replace(/\r?\n$/, '').split(/\r?\n/);
  const numberOf = (line = ''): number => Number(numberPrefix.exec(line)?.[1]);
  const firstNumber = numberOf(all[0]);
  const end = all.findIndex((line, at) => numberOf(line) !== firstNumber + at);
  const [numbered, rest] = end < 0 ? [all, []] : [all.slice(0, end), all.slice(end)];

  // A table whose first column holds numbers is the file's own text.
  const isNumbered =
    numbered.some((line) => /\D/.test(line)) && !rest.some((line) => numberPrefix.test(line));
  if (!isNumbered) return { lines: all, firstNumber: null, remark: '' };
  const lines = numbered.map((line) => line.replace(numberPrefix, ''));
  // Claude Code numbers an extra empty line after a file's last newline.
  if (lines.length > 1 && lines.at(-1) === '') lines.pop();
  return { lines, firstNumber, remark: rest.join('\n').trim() };
}
