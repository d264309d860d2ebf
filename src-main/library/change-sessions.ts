import type { Payload } from '#contract/requests';
import type { SessionChange } from '#contract/shapes';
import type { RemovalQuestion } from '#contract/worktree';
import { allEnded } from '../base/all-ended';
import type { RemovalParts } from '../worktrees/remove/remove-worktree';
import type { WorktreeKeeper } from '../worktrees/worktree-keeper';
import type { Database } from '../database/database';

export interface ShelvingParts extends RemovalParts {
  readonly database: Database;
  readonly keeper: WorktreeKeeper;
}

const loadRemoval = () => import('../worktrees/remove/remove-worktree');

/**
 * Renames, pins or moves sessions, each under its lock. One that is gone does not stop the rest. A worktree
 * is put away with the last of its active sessions, and comes back with the first.
 */
export async function changeSessions(
  parts: ShelvingParts,
  { sessionIds, change, agreed }: Payload<'changeSessions'>,
): Promise<RemovalQuestion[] | null> {
  const { catalog, locks, keeper } = parts;
  const shelf = 'shelf' in change && change.shelf;
  const ids = new Set(sessionIds.map((id) => id.toLowerCase()));
  const byWorktree = Map.groupBy(ids, (id) => (shelf && catalog.find(id)?.worktree?.id) || null);
  const changeAll = (some: readonly string[]): Promise<unknown> =>
    allEnded(some.map((id) => locks.hold(id, () => changeSession(parts, id, change))));

  const questions: RemovalQuestion[] = [];
  await allEnded(
    [...byWorktree].map(async ([worktreeId, group]) => {
      if (!worktreeId) return changeAll(group);
      if (shelf === 'active') {
        await changeAll(group);
        return void (await keeper.provide(group[0] ?? ''));
      }

      const removal = new (await loadRemoval()).Removal(parts, worktreeId, agreed);
      const sharing = () => catalog.sharing(worktreeId);
      const areAllOn = (...shelves: string[]): boolean =>
        sharing().every((one) => shelves.includes((ids.has(one.id) && shelf) || one.shelf));
      let question = areAllOn('archived', 'deleted')
        ? await removal.askBeforeShelving(areAllOn('deleted'))
        : null;
      if (!question) {
        await changeAll(group);
        question = await removal.run(() =>
          sharing().every((one) => one.shelf === 'archived' || one.shelf === 'deleted'),
        );
      }
      if (question) questions.push(question);
    }),
  );
  return questions.length > 0 ? questions : null;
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
