import { Refused } from '#contract/reply';
import type { Payload, SessionChange } from '#contract/requests';
import { standaloneWorkspaceId } from '#contract/session';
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

/** Takes a project off the list. Its folder is not touched. */
export async function removeProject(parts: Parts, workspaceId: string): Promise<void> {
  const { database, catalog, drafts, workspaces, locks } = parts;
  const sessionsOn = (shelf: 'active' | 'archived' | 'deleted') =>
    catalog.page({ workspaceId, shelf }).sessions;
  const checkUnused = (): void => {
    const hasDraft = drafts
      .summaries()
      .some((one) => one.workspaceId === workspaceId && !one.sessionId);
    const hasSessions = sessionsOn('active').length + sessionsOn('archived').length > 0;
    if (workspaceId !== standaloneWorkspaceId && !hasDraft && !hasSessions) return;
    throw new Refused(
      'conflict',
      'Delete the project’s sessions and drafts first, archived ones too.',
    );
  };

  checkUnused();
  for (let deleted; (deleted = sessionsOn('deleted')).length > 0;) {
    for (const { id } of deleted) await locks.hold(id, () => eraseIfOn(parts, id, 'deleted'));
  }
  database.transaction('synced', () => {
    checkUnused();
    drafts.removeEmptyIn(workspaceId);
    workspaces.remove(workspaceId);
  });
}

/** Erases the sessions that were deleted a day ago or never arrived whole, then unused files. */
export async function freeSpace(parts: Parts, now = Date.now()): Promise<void> {
  const { catalog, locks, attachments, blobs, hosts, drafts, operations, journal } = parts;
  for (const [shelf, before] of [
    ['incoming', now],
    ['deleted', now - graceMs],
  ] as const) {
    for (const id of catalog.shelvedBefore(shelf, before)) {
      await locks.hold(id, () => eraseIfOn(parts, id, shelf));
    }
  }
  const used = [drafts, operations, journal].flatMap((holder) => holder.attachmentIds());
  const files = attachments.sweep(new Set(used), now - graceMs);
  await blobs.sweep(files, now - graceMs);
  await hosts.local.sweepStaged(files);
}

/** While it waited for the lock, the session may have been brought back, or finished arriving. */
async function eraseIfOn(parts: Parts, id: string, shelf: 'deleted' | 'incoming'): Promise<void> {
  if (parts.catalog.find(id)?.shelf === shelf) await eraseSession(parts, id);
}
