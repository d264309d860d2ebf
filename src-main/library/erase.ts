import type { SessionParts } from '../controller/session-parts';

/** For good. Hold the session's lock. */
export async function eraseSession(parts: SessionParts, sessionId: string): Promise<void> {
  await parts.workspaces.directories.release(sessionId);
  // A long transcript in one transaction would stall every window.
  while (parts.journal.eraseSome(sessionId)) await new Promise(setImmediate);
  parts.catalog.erase(sessionId);
}

/** Takes the lock. While it waited, the session may have been brought back, or finished arriving. */
export function eraseIfOn(
  parts: SessionParts,
  id: string,
  shelf: 'deleted' | 'incoming',
): Promise<void> {
  return parts.locks.hold(id, async () => {
    if (parts.catalog.find(id)?.shelf === shelf) await eraseSession(parts, id);
  });
}
