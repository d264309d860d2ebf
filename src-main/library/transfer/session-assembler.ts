import { standaloneWorkspaceId, type Session } from '#contract/session';
import type { Log } from '../../base/log';
import { GroupCommit } from '../../database/group-commit';
import type { NewSession } from '../../sessions/catalog';
import { createSession, type CreationParts } from '../../sessions/create-session';
import type { Journal } from '../../transcript/journal';
import type { JournalEntry } from '../../transcript/projection';
import type { SearchIndex } from '../../transcript/search-index';
import type { SessionEraser } from '../session-eraser';

export interface Blueprint extends NewSession {
  readonly id: string;
  readonly workspaceId: string;
}

export type Append = (entries: readonly JournalEntry[], turnId?: string) => Promise<void>;

interface AssemblyParts extends CreationParts {
  readonly journal: Journal;
  readonly index: SearchIndex;
  readonly eraser: SessionEraser;
  readonly log: Log;
}

/** Builds sessions from transcripts that exist elsewhere: in a file, a parent or an agent. */
export class SessionAssembler {
  readonly #commits: GroupCommit;

  constructor(private readonly parts: AssemblyParts) {
    this.#commits = new GroupCommit(parts.database);
  }

  /**
   * Fills it a batch at a time. It is listed only once it is whole, and what a failure or a crash leaves
   * of it is erased. The caller holds the session's lock.
   */
  async assemble(blueprint: Blueprint, fill: (append: Append) => Promise<void>): Promise<Session> {
    const { catalog, journal, index, workspaces, eraser, log } = this.parts;
    const { id, workspaceId } = blueprint;
    const commits = this.#commits;
    await commits.transaction('written', () =>
      createSession(this.parts, id, workspaceId, { ...blueprint, shelf: 'incoming' }),
    );
    try {
      if (workspaceId === standaloneWorkspaceId) {
        await commits.transaction('written', () => workspaces.directories.enter(id));
      }
      await fill(async (entries, turnId) => {
        // An item's key begins with its turn, and the page relies on keys that no session shares.
        await commits.transaction('written', () => journal.append(id, turnId ?? id, entries));
        await index.catchUp();
      });
      await commits.transaction('synced', () => catalog.change(id, { shelf: 'active' }));
      return catalog.get(id);
    } catch (error) {
      await eraser.erase(id).catch((cause: unknown) => log('Could not undo an import', cause));
      throw error;
    }
  }
}
