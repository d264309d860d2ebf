import { randomUUID } from 'node:crypto';
import type { Session } from '#contract/session';
import type { SessionParts } from '../../controller/session-parts';
import { assemble } from './assemble';
import { isPortable } from './session-file';

/** A new session with the transcript up to a message. Its agent is given that with the next one. */
export function fork(parts: SessionParts, sessionId: string, upTo: number): Promise<Session> {
  const { catalog, journal, locks } = parts;
  const { id: parentId, workspaceId, title, profile } = catalog.get(sessionId);
  const id = randomUUID();

  return locks.hold(id, () =>
    assemble(parts, { id, workspaceId, title, parentId }, async (append) => {
      if (profile) catalog.setProfile(id, profile);
      for await (const items of journal.pages(parentId)) {
        const taken = items.filter(({ position }) => position <= upTo);
        await append(taken.flatMap(({ body }) => (isPortable(body) ? { type: 'item', body } : [])));
        if (taken.length < items.length) return;
      }
    }),
  );
}
