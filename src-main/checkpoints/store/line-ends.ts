/** Undefined for a binary, and for a text whose lines end in both ways or that has none. */
function lineEndOf(bytes: Buffer | undefined): string | undefined {
  if (!bytes || bytes.includes(0)) return undefined;
  const ends = new Set(bytes.toString('latin1').match(/\r?\n/g));
  return ends.size === 1 ? [...ends][0] : undefined;
}

/** With `autocrlf`, one file can have CRLF in a worktree and LF in its project, and every line would conflict. */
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
