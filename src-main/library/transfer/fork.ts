import { randomUUID } from 'node:crypto';
import type { Session } from '#contract/session';
import type { DraftStore } from '../../drafts/draft-store';
import type { Catalog } from '../../sessions/catalog';
import type { SessionLocks } from '../../sessions/session-locks';
import type { Journal } from '../../transcript/journal';
import type { SessionAssembler } from './session-assembler';
import { isPortable } from './session-file';

export interface ForkParts {
  readonly catalog: Catalog;
  readonly drafts: DraftStore;
  readonly journal: Journal;
  readonly locks: SessionLocks;
  readonly assembler: SessionAssembler;
}

/**
 * A new session with the transcript up to a message. Its agent is given that with the next one.
 * It works where its parent does, unless it is given a worktree.
 */
export function fork(
  parts: ForkParts,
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
