import { randomUUID } from 'node:crypto';
import type { NamedFile, UnfinishedUndo } from '#contract/changes';
import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import type { Database } from '../database/database';
import type { GitOperation } from '../git/snapshot';
import type { ChangeSet, ChangeEntry, IndexChange } from './change-sets';
import type { Version } from './checkpoint';

/** One file to write. The file is replaced only if its current version is still `was`. */
export interface FileStep {
  readonly path: string;
  readonly was: Version | null;
  readonly becomes: Version | null;
}

export interface FolderStep {
  readonly path: string;
  /** If this is missing, a new folder gets the system's default permissions. */
  readonly mode?: number;
}

export interface Writes {
  readonly steps: readonly FileStep[];
  readonly foldersToRemove: readonly FolderStep[];
  readonly foldersToMake: readonly FolderStep[];
}

/** The changes to make in one repository. Index entries are replaced only if they still equal `was`. */
export interface GitStep {
  readonly changeSetId: string;
  readonly place: string;
  /** Where the turn left HEAD. */
  readonly head: string | null;
  readonly index: readonly {
    readonly path: string;
    readonly was: IndexChange['before'];
    readonly becomes: IndexChange['after'];
  }[];
  readonly abort?: GitOperation;
}

/** The new values for a change set's entry, to be saved once the entry's file has been written. */
export interface EntryUpdate extends Pick<
  ChangeEntry,
  'path' | 'from' | 'to' | 'isUndone' | 'hasOverwritten'
> {
  readonly changeSetId: string;
  readonly index: number;
}

export type Purpose =
  | { readonly kind: 'undo' | 'redo' | 'unrevert' | 'apply' | 'unapply' | 'unsave' }
  /** For Keep mine, `keepsFrom` is the id of the turn that reversed the user's edits. */
  | { readonly kind: 'revert'; readonly keepsFrom?: string }
  | { readonly kind: 'rewind'; readonly position: number }
  | { readonly kind: 'undo-rewind'; readonly rewindId: number };

/** What an undo will write and then record. The plan is stored as JSON before the first write. */
export interface UndoPlan extends Writes {
  readonly sessionId: string;
  readonly storeId: string;
  readonly purpose: Purpose;
  /** The new change set of a revert or an Apply. It is saved only if at least one of its files is written. */
  readonly created?: ChangeSet;
  readonly updates: readonly EntryUpdate[];
  readonly git: readonly GitStep[];
  readonly leftAlone: readonly NamedFile[];
}

/** Stores each undo's plan until its writes are done, so that it survives a crash or a lost connection. */
export class UnfinishedUndos {
  readonly #underWay = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
  ) {}

  /** Lists the interrupted undos, for which the user has to choose Finish or Go back. */
  list(): UnfinishedUndo[] {
    const sql = `SELECT unfinished_undos.id, sessionId, workspaceId, title, plan ->> '$.purpose.kind' AS kind,
        json_array_length(plan, '$.steps') AS files
      FROM unfinished_undos CROSS JOIN sessions ON sessions.id = sessionId`;
    return this.database.all<UnfinishedUndo>(sql).filter(({ id }) => !this.#underWay.has(id));
  }

  get(id: string): UndoPlan {
    const row = this.database.get<{ plan: string }>(
      'SELECT plan FROM unfinished_undos WHERE id = ?',
      id,
    );
    if (!row) throw new Refused('not_found', 'That interrupted undo has already been dealt with.');
    return JSON.parse(row.plan) as UndoPlan;
  }

  isIn(storeId: string): boolean {
    return !!this.database.get('SELECT 1 FROM unfinished_undos WHERE storeId = ?', storeId);
  }

  add(plan: UndoPlan): string {
    const id = randomUUID();
    const sql = 'INSERT INTO unfinished_undos (id, sessionId, storeId, plan) VALUES (?, ?, ?, ?)';
    this.database.transaction('synced', () =>
      this.database.run(sql, id, plan.sessionId, plan.storeId, JSON.stringify(plan)),
    );
    return id;
  }

  /**
   * Runs `write`, then calls `recordOutcome` in the transaction that deletes the plan. If either throws, the
   * plan stays stored.
   */
  async settle<Value>(
    id: string,
    write: () => Promise<Value>,
    recordOutcome: (written: Value) => void,
  ): Promise<void> {
    this.#underWay.add(id);
    try {
      const written = await write();
      this.database.transaction('synced', () => {
        this.database.run('DELETE FROM unfinished_undos WHERE id = ?', id);
        recordOutcome(written);
      });
    } finally {
      this.#underWay.delete(id);
      this.publish({ type: 'unfinished-undos', undos: this.list() });
    }
  }
}
