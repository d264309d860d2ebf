/** Returns undefined for a binary file, and for text with mixed line endings or no line endings. */
function lineEndOf(bytes: Buffer | undefined): string | undefined {
  if (!bytes || bytes.includes(0)) return undefined;
  const ends = new Set(bytes.toString('latin1').match(/\r?\n/g));
  return ends.size === 1 ? [...ends][0] : undefined;
}

/**
 * Returns a function that converts text from the line endings of `from` to those of `to`. With `autocrlf`, a
 * file can have CRLF in a worktree and LF in the project, and a merge would then conflict on every line.
 */
export function lineEndsAdapter(
  from: Buffer | undefined,
  to: Buffer | undefined,
): (bytes: Buffer) => Buffer {
  const [old, wanted] = [lineEndOf(from), lineEndOf(to)];
  if (!old || !wanted || old === wanted) return (bytes) => bytes;
  return (bytes) =>
    bytes.includes(0)
      ? bytes
      : Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, wanted), 'latin1');
}
