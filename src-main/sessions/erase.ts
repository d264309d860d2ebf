import type { SessionParts } from './session-parts';

/** How long a deleted session can be brought back, and an unused attachment is kept. */
export const graceMs = 24 * 60 * 60_000;

/** For good. Hold the session's lock. */
export async function eraseSession(parts: SessionParts, sessionId: string): Promise<void> {
  await parts.workspaces.directories.release(sessionId);
  // A long transcript in one transaction would stall every window.
  while (parts.journal.eraseSome(sessionId)) await new Promise(setImmediate);
  parts.catalog.erase(sessionId);
}
