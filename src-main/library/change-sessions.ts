import type { Payload, SessionChange } from '#contract/requests';
import type { SessionParts } from '../controller/session-parts';
import type { OperationParts } from '../operations/sender';

export type LibraryParts = SessionParts & OperationParts;

/** Renames, pins or moves sessions, each under its lock. One that is gone does not stop the rest. */
export async function changeSessions(
  parts: LibraryParts,
  request: Payload<'changeSessions'>,
): Promise<void> {
  const ids = [...new Set(request.sessionIds.map((id) => id.toLowerCase()))];
  const results = await Promise.allSettled(
    ids.map((id) => parts.locks.hold(id, () => changeSession(parts, id, request.change))),
  );
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

async function changeSession(
  parts: LibraryParts,
  id: string,
  change: SessionChange,
): Promise<void> {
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
