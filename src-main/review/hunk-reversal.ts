import { hunksOf, parseDiff, textOfHunk, type DiffLine } from '#contract/diff';
import { Refused } from '#contract/reply';
import { decodeShowingBytes } from '../base/text-encoding';

export interface DrawnHunk {
  readonly hunk: string;
  /** Its first number in the earlier version, which tells it from a hunk that is alike. */
  readonly line: number;
}

export function changedSinceDrawn(): Refused {
  return new Refused('conflict', 'It has changed since it was drawn. Look at it again.');
}

/** A file's bytes with one hunk of its diff taken back. Every other byte stays as it is. */
export function withoutHunk(bytes: Buffer, diff: Buffer, drawn: DrawnHunk): Buffer {
  const shown = parseDiff(decodeShowingBytes(diff));
  const span = hunksOf(shown).find(
    (one) => shown[one.start]?.old === drawn.line && textOfHunk(shown, one) === drawn.hunk,
  );
  if (!span) throw changedSinceDrawn();

  // In Latin-1 a character is a byte, so no encoding is disturbed.
  const lines = parseDiff(diff.toString('latin1'));
  const onDisk = bytes.length > 0 ? bytes.toString('latin1').split(/(?<=\n)/) : [];
  const lineEnd = lineEndOf(lines, onDisk);

  const restored = lines.flatMap(({ sign, text, new: number, lacksEnd }, index) => {
    const isInHunk = index >= span.start && index < span.end;
    if (sign === '-') return isInHunk ? text + (lacksEnd ? '' : lineEnd) : [];
    return sign === '+' && isInHunk ? [] : (onDisk[number - 1] ?? []);
  });
  const ended = restored.map((line, index) =>
    line.endsWith('\n') || index === restored.length - 1 ? line : line + lineEnd,
  );
  return Buffer.from(ended.join(''), 'latin1');
}

/** What a line of the diff needs behind it on disk, where git has taken carriage returns away. */
function lineEndOf(lines: readonly DiffLine[], onDisk: readonly string[]): string {
  const current = lines.filter(({ sign }) => sign !== '-');
  const ends = current.map(({ text }, index) =>
    onDisk[index]?.startsWith(text) ? onDisk[index].slice(text.length) : null,
  );
  if (current.length !== onDisk.length || ends.some((end) => !/^(\r?\n)?$/.test(end ?? '?'))) {
    throw new Refused(
      'conflict',
      'Git stores this file in another form than the disk has, so only the whole file can be reverted.',
    );
  }
  return ends.includes('\r\n') ? '\r\n' : '\n';
}
