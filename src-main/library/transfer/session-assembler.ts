import { standaloneWorkspaceId, type Session } from '#contract/session';
import { GroupCommit } from '../../database/group-commit';
import type { NewSession } from '../../sessions/catalog';
import { createSession, type CreationParts } from '../../sessions/create-session';
import type { JournalEntry } from '../../transcript/projection';
import type { LibraryParts } from '../library-parts';

export interface SessionToAssemble extends NewSession {
  readonly id: string;
  readonly workspaceId: string;
}

export type Append = (entries: readonly JournalEntry[], turnId?: string) => Promise<void>;

type AssemblyParts = CreationParts & Pick<LibraryParts, 'journal' | 'index' | 'eraser' | 'log'>;

/** Builds a session from an existing transcript: an imported file, a forked session or an agent's history. */
export class SessionAssembler {
  readonly #commits: GroupCommit;

  constructor(private readonly parts: AssemblyParts) {
    this.#commits = new GroupCommit(parts.database);
  }

  /**
   * Creates the session and lets `fill` append to it in batches. The session is listed only once it is
   * complete, and is erased after a failure or a crash. The caller must hold the session's lock.
   */
  async assemble(
    blueprint: SessionToAssemble,
    fill: (append: Append) => Promise<void>,
  ): Promise<Session> {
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
        // Item keys start with the turn id and must be unique across sessions, so default to the session id.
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
