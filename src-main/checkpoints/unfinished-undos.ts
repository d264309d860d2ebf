import { randomUUID } from 'node:crypto';
import type { NamedFile, UnfinishedUndo } from '#contract/changes';
import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import type { Database } from '../database/database';
import type { GitOperation } from '../git/snapshot';
import type { ChangeSet, Entry, IndexChange } from './change-sets';
import type { Version } from './checkpoint';

/** One file's part in a plan: it is replaced only while it is still `was`. */
export interface FileStep {
  readonly path: string;
  readonly was: Version | null;
  readonly becomes: Version | null;
}

export interface FolderStep {
  readonly path: string;
  /** Without one, a folder that is made gets the system's default. */
  readonly mode?: number;
}

export interface Writes {
  readonly steps: readonly FileStep[];
  readonly foldersToRemove: readonly FolderStep[];
  readonly foldersToMake: readonly FolderStep[];
}

/** One repository's part in a plan. Each path's index entries are replaced only while they are still `was`. */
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

/** What a change set's entry will say once its file is written. */
export interface EntryUpdate extends Pick<
  Entry,
  'path' | 'from' | 'to' | 'isUndone' | 'hasOverwritten'
> {
  readonly changeSetId: string;
  readonly index: number;
}

export type Purpose =
  | { readonly kind: 'undo' | 'redo' | 'unrevert' | 'apply' | 'unapply' }
  /** `keepsFrom` is the turn whose taking back of the user's edits is reverted. */
  | { readonly kind: 'revert'; readonly keepsFrom?: string }
  | { readonly kind: 'rewind'; readonly position: number }
  | { readonly kind: 'undo-rewind'; readonly rewindId: number };

/** All that an undo will write, and what it means once that is done. */
export interface UndoPlan extends Writes {
  readonly sessionId: string;
  readonly storeId: string;
  readonly purpose: Purpose;
  /** The change set of a revert or an Apply, which is stored once some of it is written. */
  readonly created?: ChangeSet;
  readonly updates: readonly EntryUpdate[];
  readonly git: readonly GitStep[];
  readonly leftAlone: readonly NamedFile[];
}

/** The plans that are being carried out, or were when Holdfast or a connection ended. */
export class UnfinishedUndos {
  readonly #underWay = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
  ) {}

  /** Those that wait for the user. */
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
    if (!row) throw new Refused('not_found', 'That has been settled already.');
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

  /** Does a plan's writes, then concludes it in the transaction that removes it. If either fails, it stays. */
  async settle<Value>(
    id: string,
    write: () => Promise<Value>,
    conclude: (written: Value) => void,
  ): Promise<void> {
    this.#underWay.add(id);
    try {
      const written = await write();
      this.database.transaction('synced', () => {
        this.database.run('DELETE FROM unfinished_undos WHERE id = ?', id);
        conclude(written);
      });
    } finally {
      this.#underWay.delete(id);
      this.publish({ type: 'unfinished-undos', undos: this.list() });
    }
  }
}
