import type { Payload } from '#contract/requests';
import type { SessionChange } from '#contract/shapes';
import type { RemovalQuestion } from '#contract/worktree';
import { allFinished } from '../base/all-finished';
import { terminalsIn } from '../worktrees/remove/running-processes';
import type { LibraryParts } from './library-parts';

const loadRemoval = () => import('../worktrees/remove/remove-worktree');

/**
 * Renames, pins, archives, deletes or restores sessions. A missing session does not stop the others. A
 * worktree is removed with its last active session, and recreated when one of its sessions is restored.
 */
export async function changeSessions(
  parts: LibraryParts,
  { sessionIds, change, agreed }: Payload<'changeSessions'>,
): Promise<RemovalQuestion[] | null> {
  const { catalog, locks, keeper } = parts;
  const shelf = 'shelf' in change && change.shelf;
  const ids = new Set(sessionIds.map((id) => id.toLowerCase()));
  const byWorktree = Map.groupBy(ids, (id) => (shelf && catalog.find(id)?.worktree?.id) || null);
  const changeAll = (some: readonly string[]): Promise<unknown> =>
    allFinished(some.map((id) => locks.hold(id, () => changeSession(parts, id, change))));

  const questions: RemovalQuestion[] = [];
  await allFinished(
    [...byWorktree].map(async ([worktreeId, group]) => {
      if (!worktreeId) {
        const asked = shelf && shelf !== 'active' ? await askAboutChats(parts, group, agreed) : [];
        questions.push(...asked);
        return changeAll(group.filter((id) => !asked.some(({ folderId }) => folderId === id)));
      }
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

/** A chat's terminals close with the chat. A project's terminals belong to the project, and stay. */
async function askAboutChats(
  { terminals }: LibraryParts,
  sessionIds: readonly string[],
  agreed: readonly string[] = [],
): Promise<RemovalQuestion[]> {
  const questions: RemovalQuestion[] = [];
  const withTerminals = new Set(terminals.tabs().map(({ folderId }) => folderId));
  for (const folderId of withTerminals.intersection(new Set(sessionIds))) {
    const occupants = await terminalsIn(terminals, folderId);
    if (occupants.every(({ id }) => agreed.includes(id))) continue;
    const nothingElse = { worktree: null, obstacle: null, unsaved: [], unstored: [] };
    questions.push({ ...nothingElse, folderId, occupants, holdsSession: true });
  }
  return questions;
}

async function changeSession(
  parts: LibraryParts,
  id: string,
  change: SessionChange,
): Promise<void> {
  const { database, catalog, controllers, dispatcher, terminals } = parts;
  // Refuse a missing session. `get` also refuses a deleted session, but that one can still be restored.
  if (catalog.find(id)?.shelf !== 'deleted') catalog.get(id);
  if (!('shelf' in change) || change.shelf === 'active') return catalog.change(id, change);

  dispatcher.endChecks(id);
  await Promise.all([controllers.close(id), terminals.closeIn(id)]);
  database.transaction('synced', () => {
    dispatcher.holdQueue(id);
    catalog.change(id, change);
  });
  await parts.asides.dismissIn(id);
}
