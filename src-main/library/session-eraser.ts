import type { Catalog } from '../sessions/catalog';
import type { SessionLocks } from '../sessions/session-locks';
import type { Journal } from '../transcript/journal';
import type { PrivateDirectories } from '../workspaces/private-directories';

/** Removes sessions for good. */
export class SessionEraser {
  constructor(
    private readonly catalog: Catalog,
    private readonly journal: Journal,
    private readonly directories: PrivateDirectories,
    private readonly locks: SessionLocks,
  ) {}

  /** The caller holds the session's lock. */
  async erase(sessionId: string): Promise<void> {
    await this.directories.release(sessionId);
    // A long transcript in one transaction would stall every window.
    while (this.journal.eraseSome(sessionId)) await new Promise(setImmediate);
    this.catalog.erase(sessionId);
  }

  /** Takes the lock. While it waited, the session may have been brought back, or finished arriving. */
  eraseIfOn(shelf: 'deleted' | 'incoming', sessionId: string): Promise<void> {
    return this.locks.hold(sessionId, async () => {
      if (this.catalog.find(sessionId)?.shelf === shelf) await this.erase(sessionId);
    });
  }
}
