import { Refused } from '#contract/reply';
import type { Payload, SessionChange } from '#contract/requests';
import { standaloneWorkspaceId, type Workspace } from '#contract/session';
import { hasDamagedAside } from '../database/damage';
import { eraseSession, graceMs } from '../sessions/erase';
import type { SessionParts } from '../sessions/session-parts';
import type { OperationParts } from './sender';

type Parts = SessionParts & OperationParts;

/** Renames, pins or moves sessions, each under its lock. One that is gone does not stop the rest. */
export async function changeSessions(
  parts: Parts,
  request: Payload<'changeSessions'>,
): Promise<void> {
  const ids = [...new Set(request.sessionIds.map((id) => id.toLowerCase()))];
  const results = await Promise.allSettled(
    ids.map((id) => parts.locks.hold(id, () => changeSession(parts, id, request.change))),
  );
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

async function changeSession(parts: Parts, id: string, change: SessionChange): Promise<void> {
  const { database, catalog, controllers, dispatcher } = parts;
  // Only a deleted session is not one that `get` finds, and that can be brought back.
  if (catalog.find(id)?.shelf !== 'deleted') catalog.get(id);
  if (!('shelf' in change) || change.shelf === 'active') return catalog.change(id, change);

  await controllers.close(id);
  database.transaction('synced', () => {
    dispatcher.holdQueue(id);
    catalog.change(id, change);
  });
}

/**
 * Takes a project off the list, and touches none of its files. Returns how many deleted sessions
 * stand in the way, unless it was told to erase them.
 */
export async function removeProject(
  parts: Parts,
  request: Payload<'removeProject'>,
): Promise<number> {
  const { database, catalog, drafts, workspaces, locks } = parts;
  const { workspaceId } = request;
  const deletedOnes = (): string[] => {
    const sessions = catalog.allIn(workspaceId);
    const isUsed =
      drafts.hasUnsentIn(workspaceId) || sessions.some(({ shelf }) => shelf !== 'deleted');
    if (workspaceId !== standaloneWorkspaceId && !isUsed) return sessions.map(({ id }) => id);
    throw new Refused(
      'conflict',
      'Delete the project’s sessions and drafts first, archived ones too.',
    );
  };

  const deleted = deletedOnes();
  if (deleted.length > 0 && !request.erasesDeleted) return deleted.length;
  for (const id of deleted) await locks.hold(id, () => eraseIfOn(parts, id, 'deleted'));
  return database.transaction('synced', () => {
    const { length } = deletedOnes();
    if (length > 0) return length;
    drafts.removeAllIn(workspaceId);
    workspaces.remove(workspaceId);
    return 0;
  });
}

/** Points a project at its folder's new place. If that is a project already, the two become one. */
export async function locateProject(
  parts: Parts,
  workspaceId: string,
  folder: string,
): Promise<Workspace> {
  const { database, catalog, drafts, workspaces } = parts;
  if (workspaceId === standaloneWorkspaceId) {
    throw new Refused('invalid', 'Chats have no folder to locate.');
  }
  const location = await workspaces.canonical(folder);
  const other = workspaces.at(location);
  if (!other || other.id === workspaceId) return workspaces.relocate(workspaceId, location);

  return database.transaction('synced', () => {
    catalog.moveAll(workspaceId, other.id);
    drafts.moveAll(workspaceId, other.id);
    workspaces.remove(workspaceId);
    return workspaces.confirm(other.id);
  });
}

/** Erases the sessions that were deleted a day ago or never arrived whole, then unused files. */
export async function freeSpace(parts: Parts, now = Date.now()): Promise<void> {
  const { catalog, locks, attachments, blobs, hosts, drafts, operations, journal, log } = parts;
  const cutoffs = [
    ['incoming', now],
    ['deleted', now - graceMs],
  ] as const;
  for (const [shelf, before] of cutoffs) {
    for (const id of catalog.shelvedBefore(shelf, before)) {
      await locks
        .hold(id, () => eraseIfOn(parts, id, shelf))
        .catch((error: unknown) => log('Could not erase a session', error));
    }
  }
  if (hasDamagedAside(parts.dataFolder)) return;
  const used = [drafts, operations, journal].flatMap((holder) => holder.attachmentIds());
  const files = attachments.sweep(new Set(used), now - graceMs);
  await blobs.sweep(files, now - graceMs);
  await hosts.local.sweepStaged(files);
  await parts.workspaces.directories.sweep();
}

/** While it waited for the lock, the session may have been brought back, or finished arriving. */
async function eraseIfOn(parts: Parts, id: string, shelf: 'deleted' | 'incoming'): Promise<void> {
  if (parts.catalog.find(id)?.shelf === shelf) await eraseSession(parts, id);
}
