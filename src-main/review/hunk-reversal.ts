import { hunksOf, parseDiff, textOfHunk, type DiffLine } from '#contract/diff';
import { Refused } from '#contract/reply';
import { decodeShowingBytes } from '../base/text-encoding';
import { bytesOf, splitLines } from '../undo/line-changes';

export interface DrawnHunk {
  readonly hunk: string;
  /** The hunk's first line number in the old version, which tells identical hunks apart. */
  readonly line: number;
}

export function staleDiffError(): Refused {
  return new Refused(
    'conflict',
    'The file has changed since this diff was shown, so nothing was reverted. Review it again.',
  );
}

/** Returns a file's bytes with one hunk of its diff reverted. Every other byte is unchanged. */
export function withoutHunk(bytes: Buffer, diff: Buffer, drawn: DrawnHunk): Buffer {
  const shown = parseDiff(decodeShowingBytes(diff));
  const span = hunksOf(shown).find(
    (one) => shown[one.start]?.old === drawn.line && textOfHunk(shown, one) === drawn.hunk,
  );
  if (!span) throw staleDiffError();

  // Latin-1 maps each byte to one character, so the file's real encoding survives the round trip.
  const lines = parseDiff(diff.toString('latin1'));
  const onDisk = splitLines(bytes.toString('latin1'));
  const lineEnd = lineEndOf(lines, onDisk);

  const restored = lines.flatMap(({ sign, text, new: number, lacksEnd }, index) => {
    const isInHunk = index >= span.start && index < span.end;
    if (sign === '-') return isInHunk ? text + (lacksEnd ? '' : lineEnd) : [];
    return sign === '+' && isInHunk ? [] : (onDisk[number - 1] ?? []);
  });
  return bytesOf(restored, lineEnd);
}

/**
 * Returns the line ending to give restored lines, since git may have stripped carriage returns from the diff.
 * Refuses if the diff's lines do not match the file on disk.
 */
function lineEndOf(lines: readonly DiffLine[], onDisk: readonly string[]): string {
  const current = lines.filter(({ sign }) => sign !== '-');
  const ends = current.map(({ text }, index) =>
    onDisk[index]?.startsWith(text) ? onDisk[index].slice(text.length) : null,
  );
  if (current.length !== onDisk.length || ends.some((end) => !/^(\r?\n)?$/.test(end ?? '?'))) {
    throw new Refused(
      'conflict',
      'Git converts this file when storing it, so a single change cannot be reverted. Revert the whole file instead.',
    );
  }
  return ends.includes('\r\n') ? '\r\n' : '\n';
}
