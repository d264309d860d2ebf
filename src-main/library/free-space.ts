import { hasDamagedAside } from '../database/damage';
import type { LibraryParts } from './change-sessions';
import { eraseIfOn } from './erase';

/** How long a deleted session can be brought back, and an unused attachment is kept. */
export const graceMs = 24 * 60 * 60_000;

/** Erases the sessions that were deleted a day ago or never arrived whole, then unused files. */
export async function freeSpace(parts: LibraryParts, now = Date.now()): Promise<void> {
  const { catalog, attachments, blobs, hosts, drafts, operations, journal, log } = parts;
  const cutoffs = [
    ['incoming', now],
    ['deleted', now - graceMs],
  ] as const;
  for (const [shelf, before] of cutoffs) {
    for (const id of catalog.shelvedBefore(shelf, before)) {
      await eraseIfOn(parts, id, shelf).catch((error: unknown) =>
        log('Could not erase a session', error),
      );
    }
  }
  if (hasDamagedAside(parts.dataFolder)) return;
  const used = [drafts, operations, journal].flatMap((holder) => holder.attachmentIds());
  const files = attachments.sweep(new Set(used), now - graceMs);
  await blobs.sweep(files, now - graceMs);
  await hosts.local.sweepStaged(files);
  await parts.workspaces.directories.sweep();
}
