import { hasDamagedCopy } from '../database/damage';
import { removeOldUpgradeBackups } from '../database/upgrade';
import type { TransferParts } from '../library/transfer/transfer-parts';
import type { OperationStore } from '../operations/operation-store';
import type { PreviewKeeper } from '../preview/preview-keeper';
import type { Terminals } from '../terminals/terminals';
import type { CheckpointSpaceParts } from './checkpoint-space';
import { forgetUnusedWorktrees, retryRemovals } from '../worktrees/remove/unused-worktrees';

/** How long a deleted session can be brought back, and an unused attachment is kept. */
export const graceMs = 24 * 60 * 60_000;

interface SweepParts
  extends CheckpointSpaceParts, Pick<TransferParts, 'eraser' | 'drafts' | 'attachments' | 'blobs'> {
  readonly dataFolder: string;
  readonly operations: OperationStore;
  readonly terminals: Terminals;
  readonly previews: PreviewKeeper;
}

/**
 * Erases sessions that were deleted over a day ago or whose import never finished, and then removes unused
 * files and old checkpoints. If one step fails, the other steps still run.
 */
export async function freeSpace(parts: SweepParts, now = Date.now()): Promise<void> {
  const steps = {
    'erase deleted sessions': () => eraseExpired(parts, now),
    'finish removing worktrees': () => retryRemovals(parts),
    'forget unused worktrees': () => forgetUnusedWorktrees(parts),
    'close unreachable terminals': () => closeOrphanedTerminals(parts),
    'clear unreachable previews': () => clearOrphanedPreviews(parts),
    'remove old backups': () => removeOldUpgradeBackups(parts.dataFolder, now),
    'remove unused files': async () => {
      if (!hasDamagedCopy(parts.dataFolder)) await sweepFiles(parts, now);
    },
    'clean up checkpoints': async () => {
      const { CheckpointSpace } = await import('./checkpoint-space');
      await new CheckpointSpace(parts).sweep(now);
    },
  };
  for (const [what, step] of Object.entries(steps)) {
    await step().catch((error: unknown) => parts.log(`Could not ${what}`, error));
  }
}

async function eraseExpired({ catalog, eraser, log }: SweepParts, now: number): Promise<void> {
  const cutoffs = [
    ['incoming', now],
    ['deleted', now - graceMs],
  ] as const;
  for (const [shelf, before] of cutoffs) {
    for (const id of catalog.shelvedBefore(shelf, before)) {
      await eraser
        .eraseIfOn(shelf, id)
        .catch((error: unknown) => log('Could not erase a session', error));
    }
  }
}

async function sweepFiles(parts: SweepParts, now: number): Promise<void> {
  const { attachments, blobs, hosts, drafts, operations, journal } = parts;
  const used = [drafts, operations, journal].flatMap((holder) => holder.attachmentIds());
  const files = attachments.sweep(new Set(used), now - graceMs);
  await blobs.sweep(files, now - graceMs);
  await hosts.local.disk.sweepStaged(files);
  await parts.workspaces.directories.sweep();
}

/** False for a project, a worktree or a chat that no longer exists. */
function folderExists({ workspaces, worktrees, catalog, drafts }: SweepParts, id: string): boolean {
  const isProject = workspaces.list().some((workspace) => workspace.id === id);
  return isProject || drafts.has(id) || !!(worktrees.find(id) ?? catalog.find(id));
}

async function closeOrphanedTerminals(parts: SweepParts): Promise<void> {
  for (const { folderId } of parts.terminals.tabs()) {
    if (!folderExists(parts, folderId)) await parts.terminals.closeIn(folderId);
  }
}

/** A removed worktree is included, in case a crash came between its removal and the clearing of its preview. */
function clearOrphanedPreviews(parts: SweepParts): Promise<void> {
  return parts.previews.forgetWhere(
    (id) => !folderExists(parts, id) || parts.worktrees.find(id)?.state === 'absent',
  );
}
