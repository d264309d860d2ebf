import { applyPatch, structuredPatch } from 'diff';
import type { FileDiff } from '#contract/transcript';
import type { Version } from '../../checkpoints/checkpoint';
import type { VersionPair } from '../../checkpoints/version-pairs';
import { idOf, type ObjectStore } from '../../checkpoints/store/object-store';
import { linkMode } from '../../hosts/disk';
import { mergeContents } from '../../checkpoints/store/merge-contents';

/** Comparing texts that differ in more lines than this would stall the main thread. */
const mostChangedLines = 2000;

/**
 * The version that a file would have if only the reported edits had been made to it. Null unless the
 * later version really holds those edits.
 */
export async function withReportedEdits(
  objects: ObjectStore,
  { before, after }: VersionPair,
  diffs: readonly FileDiff[],
): Promise<Version | null> {
  if (!after || [before?.mode, after.mode].includes(linkMode)) return null;
  // Latin-1 maps each byte to one character, so the file's real encoding survives the round trip.
  let text: string | null = before ? (await objects.read(before.id)).toString('latin1') : '';
  for (const diff of diffs) text = text === null ? null : applied(text, diff);
  if (text === null) return null;

  const bytes = Buffer.from(text, 'latin1');
  if (idOf(bytes) === after.id) return after;
  if (!before || idOf(bytes) === before.id) return null;
  const id = await objects.add(bytes);
  const isHeld = (await mergeContents(objects, after.id, before.id, id)) === after.id;
  return isHeld ? { id, mode: before.mode } : null;
}

/** Applies one reported edit. Agents report a fragment or the whole file, with `\n` even in CRLF files. */
function applied(text: string, { oldText, newText }: FileDiff): string | null {
  const asBytes = (given: string): string => Buffer.from(given).toString('latin1');
  if (!oldText) return asBytes(newText);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const [old = '', fresh = ''] = [oldText, newText].map((one) =>
    asBytes(one).replace(/\r?\n/g, lineEnd),
  );
  if (text.includes(old)) return text.replace(old, () => fresh);

  const options = { context: 1, maxEditLength: mostChangedLines };
  const patch = structuredPatch('', '', old, fresh, '', '', options);
  return (patch && applyPatch(text, patch)) || null;
}
