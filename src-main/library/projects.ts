import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { standaloneWorkspaceId, type Workspace } from '#contract/session';
import { projectSettings } from '#contract/settings';
import { checkNoWorktreeOnDisk, forgetUnusedWorktrees } from '../worktrees/remove/unused-worktrees';
import type { LibraryParts } from './library-parts';

/**
 * Removes a project from the list without touching its files. If the project still has deleted sessions and
 * `erasesDeleted` is not set, removes nothing and returns their number.
 */
export async function removeProject(
  parts: LibraryParts,
  request: Payload<'removeProject'>,
): Promise<number> {
  const { database, catalog, drafts, workspaces, worktrees } = parts;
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
  await checkNoWorktreeOnDisk(parts, workspaceId);
  if (deleted.length > 0 && !request.erasesDeleted) return deleted.length;
  await closeIdleTerminals(parts, workspaceId);
  for (const id of deleted) await parts.eraser.eraseIfOn('deleted', id);
  await forgetUnusedWorktrees(parts);
  return database.transaction('synced', () => {
    const { length } = deletedOnes();
    if (length > 0) return length;
    drafts.removeAllIn(workspaceId);
    for (const { id } of worktrees.allIn(workspaceId)) worktrees.forget(id);
    workspaces.remove(workspaceId);
    return 0;
  });
}

/** Points a project at its folder's new location. If a project already exists there, the two are merged. */
export async function locateProject(
  parts: LibraryParts,
  workspaceId: string,
  folder: string,
): Promise<Workspace> {
  const { database, catalog, drafts, workspaces, worktrees, settings } = parts;
  if (workspaceId === standaloneWorkspaceId) {
    throw new Refused('invalid', 'Chats have no folder to locate.');
  }
  const location = await workspaces.canonical(folder);
  const own = projectSettings(settings.current, workspaces.get(workspaceId).path);
  const usual = new Map(Object.entries(projectSettings({ projects: {} }, null)));
  for (const [key, value] of Object.entries(own)) {
    if (value !== usual.get(key)) await settings.change(['projects', location, key], value);
  }
  const other = workspaces.at(location);
  if (!other || other.id === workspaceId) return workspaces.relocate(workspaceId, location);

  await closeIdleTerminals(parts, workspaceId);
  return database.transaction('synced', () => {
    catalog.moveAll(workspaceId, other.id);
    drafts.moveAll(workspaceId, other.id);
    for (const { id } of worktrees.allIn(workspaceId)) {
      worktrees.update(id, { workspaceId: other.id });
    }
    workspaces.remove(workspaceId);
    return workspaces.confirm(other.id);
  });
}

async function closeIdleTerminals({ terminals }: LibraryParts, workspaceId: string): Promise<void> {
  const [busy] = await terminals.busy(workspaceId);
  if (busy) {
    throw new Refused(
      'conflict',
      `A terminal of this project still runs ${busy.command}. Stop that first.`,
    );
  }
  await terminals.closeIn(workspaceId);
}
