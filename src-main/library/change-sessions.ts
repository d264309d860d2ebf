import type { Payload } from '#contract/requests';
import type { SessionChange } from '#contract/shapes';
import type { Controllers } from '../controller/controllers';
import type { Database } from '../database/database';
import type { Dispatcher } from '../operations/dispatcher';
import type { Catalog } from '../sessions/catalog';
import type { SessionLocks } from '../sessions/session-locks';

export interface ShelvingParts {
  readonly database: Database;
  readonly catalog: Catalog;
  readonly locks: SessionLocks;
  readonly controllers: Controllers;
  readonly dispatcher: Dispatcher;
}

/** Renames, pins or moves sessions, each under its lock. One that is gone does not stop the rest. */
export async function changeSessions(
  parts: ShelvingParts,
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
  parts: ShelvingParts,
  id: string,
  change: SessionChange,
): Promise<void> {
  const { database, catalog, controllers, dispatcher } = parts;
  // `get` refuses a session that is gone. It would refuse a deleted one too, which can be restored.
  if (catalog.find(id)?.shelf !== 'deleted') catalog.get(id);
  if (!('shelf' in change) || change.shelf === 'active') return catalog.change(id, change);

  await controllers.close(id);
  database.transaction('synced', () => {
    dispatcher.holdQueue(id);
    catalog.change(id, change);
  });
}
