import type { Splice } from '#contract/files';
import { Refused } from '#contract/reply';

const lineEnds = /\r\n?|\n/g;

/**
 * Applies an editor's changes to a file's own text. Everything that was not edited keeps its characters, so
 * mixed line ends survive. A new line break copies the line end of the line that it splits.
 */
export function withSplices(base: string, splices: readonly Splice[]): string {
  let [offset, position] = [0, 0];
  /** Converts the editor's positions, in which CRLF is one character. They must come in ascending order. */
  const offsetOf = (wanted: number): number => {
    if (wanted < position) throw mismatch();
    for (; position < wanted; position++) {
      if (offset >= base.length) throw mismatch();
      offset += base.startsWith('\r\n', offset) ? 2 : 1;
    }
    return offset;
  };

  let [result, copiedUpTo] = ['', 0];
  for (const [from, to, text] of splices) {
    const [start, end] = [offsetOf(from), offsetOf(to)];
    const replaced = base.slice(start, end);
    // An edit that the user took back can arrive as a replacement by the same text.
    const isSame = replaced.replace(lineEnds, '\n') === text;
    const earlierEnds = replaced.match(lineEnds) ?? [];
    const lineEnd = lineEndNear(base, start);
    const inserted = isSame
      ? replaced
      : text
          .split('\n')
          .reduce((left, line) => joined(left, earlierEnds.shift() ?? lineEnd) + line);
    result = joined(result, joined(base.slice(copiedUpTo, start), inserted));
    copiedUpTo = end;
  }
  return joined(result, base.slice(copiedUpTo));
}

/** Joining a lone CR to an LF would turn two line breaks into one, so the LF becomes CRLF. */
function joined(left: string, right: string): string {
  return right.startsWith('\n') && left.endsWith('\r') ? `${left}\r${right}` : left + right;
}

function lineEndNear(text: string, offset: number): string {
  const next = new RegExp(lineEnds);
  next.lastIndex = offset;
  return next.exec(text)?.[0] ?? text.match(lineEnds)?.at(-1) ?? '\n';
}

function mismatch(): Refused {
  return new Refused('invalid', 'The edit does not fit the text that it began from.');
}
