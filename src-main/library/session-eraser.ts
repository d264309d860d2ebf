import type { Catalog } from '../sessions/catalog';
import type { SessionLocks } from '../sessions/session-locks';
import type { Journal } from '../transcript/journal';
import type { PrivateDirectories } from '../workspaces/private-directories';

export class SessionEraser {
  constructor(
    private readonly catalog: Catalog,
    private readonly journal: Journal,
    private readonly directories: PrivateDirectories,
    private readonly locks: SessionLocks,
  ) {}

  /** Deletes a session permanently. The caller must hold the session's lock. */
  async erase(sessionId: string): Promise<void> {
    await this.directories.release(sessionId);
    // Delete in batches, because one transaction for a long transcript would freeze every window.
    while (this.journal.eraseSome(sessionId)) await new Promise(setImmediate);
    this.catalog.erase(sessionId);
  }

  /** Checks the shelf under the lock, because the session may have just been restored or imported. */
  eraseIfOn(shelf: 'deleted' | 'incoming', sessionId: string): Promise<void> {
    return this.locks.hold(sessionId, async () => {
      if (this.catalog.find(sessionId)?.shelf === shelf) await this.erase(sessionId);
    });
  }
}
