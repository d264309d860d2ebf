import { standaloneWorkspaceId } from '#contract/session';
import { KeyedLocks } from '../../base/keyed-locks';
import type { FolderOwner } from '../../sessions/session-folders';
import type { StandingParts } from '../publishing-parts';

/** Long enough for a queued message to begin its turn, in which case the stage is read after that turn. */
const restMs = 300;

/** Brings stored stages up to date in the background, one folder at a time. */
export class Restager {
  readonly #timers = new Map<string, ReturnType<typeof setTimeout>>();
  readonly #lane = new KeyedLocks();
  #isClosed = false;

  constructor(private readonly parts: StandingParts) {}

  /** Call this after anything that may have changed a folder's files or commits. */
  soon(owner: FolderOwner): void {
    const key = owner.sessionId ?? owner.workspaceId;
    if (this.#isClosed || owner.workspaceId === standaloneWorkspaceId || this.#timers.has(key)) {
      return;
    }
    const run = (): void => {
      this.#timers.delete(key);
      this.#lane
        .hold('', () => this.#restage(owner))
        .catch((error: unknown) => {
          if (!this.#isClosed) this.parts.log('Could not read where a branch stands', error);
        });
    };
    this.#timers.set(key, setTimeout(run, restMs).unref());
  }

  /** Does nothing after `close`, because a turn can end after the database has closed. */
  afterTurn(sessionId: string): void {
    if (!this.#isClosed) this.soon(this.parts.folders.ownerFor(sessionId, 'undo'));
  }

  /** Reads the stage once `work` has ended, whether or not it succeeded. */
  after<Value>(owner: FolderOwner, work: Promise<Value>): Promise<Value> {
    return work.finally(() => this.soon(owner));
  }

  close(): void {
    this.#isClosed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  async #restage(owner: FolderOwner): Promise<void> {
    const { catalog, folders, folderLocks } = this.parts;
    if (this.#isClosed) return;
    const session = owner.sessionId ? catalog.find(owner.sessionId) : null;
    const hasWork =
      session && (session.worktree ?? session.stage ?? session.added + session.removed > 0);
    if (owner.sessionId && (!hasWork || session.shelf !== 'active')) return;
    const folder = folders.of(owner);
    if (!folder || (await folder.host.disk.kindOf(folder.cwd).catch(() => null)) !== 'folder') {
      return;
    }
    await folderLocks.settled(folder);
    await (await import('./stages')).restage(this.parts, owner);
  }
}
