import { randomUUID } from 'node:crypto';
import type { Session } from '#contract/session';
import { isPortable } from './session-file';
import type { TransferParts } from './transfer-parts';

/**
 * Creates a session with a copy of the transcript up to position `upTo`. The agent receives that history with
 * the next message. The fork works in its parent's folder unless it is given another worktree.
 */
export function fork(
  parts: TransferParts,
  sessionId: string,
  upTo: number,
  worktreeId = parts.catalog.get(sessionId).worktree?.id,
): Promise<Session> {
  const { catalog, drafts, journal, locks, assembler } = parts;
  const {
    id: parentId,
    workspaceId,
    title,
    profile,
    permissionMode,
    moves,
  } = catalog.get(sessionId);
  const shown = drafts.active({ workspaceId, sessionId: parentId }).content.profile;
  const id = randomUUID();

  return locks.hold(id, () =>
    assembler.assemble({ id, workspaceId, title, parentId, worktreeId }, async (append) => {
      if (profile) catalog.setProfile(id, profile);
      if (permissionMode) catalog.setPermissionMode(id, permissionMode);
      catalog.setMoves(id, moves);
      drafts.active({ workspaceId, sessionId: id }, shown);
      for await (const items of journal.pages(parentId)) {
        const taken = items.filter(({ position }) => position <= upTo);
        await append(taken.flatMap(({ body }) => (isPortable(body) ? { type: 'item', body } : [])));
        if (taken.length < items.length) return;
      }
    }),
  );
}
