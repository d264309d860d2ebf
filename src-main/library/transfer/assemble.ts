import { standaloneWorkspaceId, type Session } from '#contract/session';
import type { SessionParts } from '../../controller/session-parts';
import type { NewSession } from '../../sessions/catalog';
import { createSession } from '../../sessions/create-session';
import type { Entry } from '../../transcript/projection';
import { eraseSession } from '../erase';

export interface Blueprint extends NewSession {
  readonly id: string;
  readonly workspaceId: string;
}

export type Append = (entries: readonly Entry[], turnId?: string) => Promise<void>;

/**
 * Builds a session from a transcript that exists elsewhere, a batch at a time. It is listed only
 * once it is whole, and what a failure or a crash leaves of it is erased. Hold the session's lock.
 */
export async function assemble(
  parts: SessionParts,
  blueprint: Blueprint,
  fill: (append: Append) => Promise<void>,
): Promise<Session> {
  const { database, catalog, journal, index, workspaces, log } = parts;
  const { id, workspaceId } = blueprint;
  createSession(parts, id, workspaceId, { ...blueprint, shelf: 'incoming' });
  try {
    if (workspaceId === standaloneWorkspaceId) workspaces.directories.enter(id);
    await fill(async (entries, turnId) => {
      // An item's key begins with its turn, and the page relies on keys that no session shares.
      journal.append(id, turnId ?? id, entries);
      await index.catchUp();
      await new Promise(setImmediate);
    });
    database.transaction('synced', () => catalog.change(id, { shelf: 'active' }));
    return catalog.get(id);
  } catch (error) {
    await eraseSession(parts, id).catch((cause: unknown) => log('Could not undo an import', cause));
    throw error;
  }
}
