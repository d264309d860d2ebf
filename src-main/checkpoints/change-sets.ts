import type { Database } from '../database/database';
import type { GitOperation, RepositorySnapshot } from '../git/snapshot';
import type { SavedCheckpoint, Version } from './checkpoint';
import type { FolderChange } from './difference';

/** A change of one file between two versions. A null version means that the file does not exist. */
export interface FileChange {
  readonly path: string;
  readonly from: Version | null;
  readonly to: Version | null;
}

export interface CarriedChange extends FileChange {
  readonly kind: ChangeSet['kind'];
}

/** Who made a change. If no field is set, the turn certainly made it. */
export interface Attribution {
  /** Someone else made the change: the file was written while none of the turn's tool calls ran. */
  readonly isOthers?: boolean;
  /** Why the change may not be the turn's. The Undo dialog also uses this text as a group heading. */
  readonly doubt?: string;
  /** An edit call named the file, so the change is the turn's even if git ignores the file. */
  readonly isNamedByEdit?: boolean;
  /** The change came from a git operation, such as a merge, that the turn left unfinished. */
  readonly isFromOperation?: boolean;
}

/**
 * One change to one file. Changing the file from `from` to `to` undoes the change, or redoes it if `isUndone`
 * is set. Each undo or redo stores the version that it wrote in `from` and the version that it replaced in
 * `to`, so the next write reverses exactly that.
 */
export interface ChangeEntry extends FileChange, Attribution {
  /** Also true for a revert or an Apply that has not been written yet. */
  readonly isUndone: boolean;
  /** An undo or redo overwrote someone else's edit, so `from` or `to` now includes that edit. */
  readonly hasOverwritten?: boolean;
  /** The file is in an ignored folder or outside the session's folder, so no checkpoint holds it. */
  readonly isUncaptured?: boolean;
  readonly renamedFrom?: string;
}

/** A path's index entries before and after a turn. Null means that nothing was staged for the path. */
export interface IndexChange {
  readonly path: string;
  readonly before: readonly string[] | null;
  readonly after: readonly string[] | null;
}

/** What a turn did to git's own state in one repository. `head` is where the turn left HEAD. */
export interface RepositoryChange extends Pick<RepositorySnapshot, 'place' | 'prefix' | 'head'> {
  readonly hasHeadMoved: boolean;
  readonly hasStashed: boolean;
  readonly index: readonly IndexChange[];
  /** The stashes that the turn may have applied and did not drop, with the files that came from each. */
  readonly applied?: readonly { readonly id: string; readonly paths: readonly string[] }[];
  /** The git operation, such as a merge, that the turn started and left unfinished. */
  readonly operation?: GitOperation & {
    readonly isAborted?: boolean;
    /** The operation also changed files outside the session's folder, which an undo cannot restore. */
    readonly reachesOutside?: boolean;
  };
}

export interface Changes {
  /** Oldest first. A file has several entries if someone else wrote it between the turn's own writes. */
  readonly entries: readonly ChangeEntry[];
  readonly folders: readonly FolderChange[];
  readonly repositories?: readonly RepositoryChange[];
  /** The changes that would restore edits of the user's that the turn reversed. Keep mine applies them. */
  readonly takenBack?: readonly FileChange[];
  /** Worktree changes that a later Apply can skip, unless the entry for the same path has been undone. */
  readonly carried?: readonly FileChange[];
}

export interface ChangeSetKey {
  readonly sessionId: string;
  /** For a turn, the turn's id. */
  readonly id: string;
}

/** A group of changes to a folder that can be undone and redone. */
export interface ChangeSet extends ChangeSetKey, Changes {
  /**
   * A `set-up` or `attachment` change set has no entries. It only records changes to a worktree that are not
   * the session's work. `attachment` covers every file copied from the project, including uncommitted work.
   */
  readonly kind: 'turn' | 'revert' | 'apply' | 'set-up' | 'attachment' | 'save';
  readonly storeId: string;
  /** Set if the change set has `carried` changes. It is then kept for as long as the worktree's record. */
  readonly worktreeId?: string | null;
}

export interface TurnCheckpoints {
  readonly opening: SavedCheckpoint;
  /** The closing checkpoint, or the latest scan's checkpoint while the turn is still open. */
  readonly last: SavedCheckpoint;
  /** Git's state when the turn began. Closing the turn sets this to null. */
  readonly progress: readonly RepositorySnapshot[] | null;
}

export type TurnChangeSet = ChangeSet & TurnCheckpoints;

/** A change set with all its database columns. Only a turn's change set has checkpoints. */
export interface StoredChangeSet extends Omit<ChangeSet, 'sessionId'>, Partial<TurnCheckpoints> {
  readonly number: number;
  /** Null once the session has been erased, and for files copied into a worktree. */
  readonly sessionId: string | null;
  readonly takenAt: number;
  /** When an undo, redo, revert or Apply last wrote the change set to disk. */
  readonly writtenAt: number | null;
}

type Row = Omit<StoredChangeSet, keyof Changes | keyof TurnCheckpoints> &
  Record<'changes' | keyof TurnCheckpoints, string | null>;

const byKey = 'sessionId = @sessionId AND id = @id';
const withChanges = `sessionId = ? AND kind = 'turn' AND (hasOwnChanges OR progress IS NOT NULL)`;

/** Whether an entry counts as the turn's work on the turn's card, in the review and in the sidebar. */
export function isCounted({ isOthers }: Attribution): boolean {
  return !isOthers;
}

/** Maps each path that has an uncertain change to the reason for the uncertainty. */
export function doubtsIn(entries: readonly ChangeEntry[]): Map<string, string> {
  return new Map(entries.flatMap(({ path, doubt }) => (doubt ? [[path, doubt]] : [])));
}

/** The name of the git operation, such as `merge`, that the turn left unfinished and no undo has aborted. */
export function openOperationIn({ repositories = [] }: Changes): string | undefined {
  return repositories.find(({ operation }) => operation && !operation.isAborted)?.operation?.name;
}

export function versionIdsOf(fileChanges: readonly FileChange[]): string[] {
  return fileChanges.flatMap(({ from, to }) => [from?.id ?? [], to?.id ?? []].flat());
}

/** The database table of change sets, for turns, reverts, saves and Applies alike. */
export class ChangeSets {
  constructor(
    private readonly database: Database,
    /** Called for each deleted change set, inside the transaction that deletes it. */
    private readonly onForgotten: (key: ChangeSetKey) => void,
  ) {}

  find({ sessionId, id }: ChangeSetKey): ChangeSet | undefined {
    return this.#where<ChangeSet>(byKey, { sessionId, id })[0];
  }

  findTurn({ sessionId, id }: ChangeSetKey): TurnChangeSet | undefined {
    return this.#where<TurnChangeSet>(`${byKey} AND kind = 'turn'`, { sessionId, id })[0];
  }

  /** Returns a store's change sets, oldest first. */
  inStore(storeId: string): StoredChangeSet[] {
    return this.#where('storeId = ? ORDER BY takenAt', storeId);
  }

  /**
   * A store's turns that may have changed a file, oldest first. It is a cheap text match, so it can
   * include turns that did not.
   */
  turnsThatMention(storeId: string, path: string): TurnChangeSet[] {
    const condition = `storeId = ? AND kind = 'turn' AND sessionId IS NOT NULL AND instr(changes, ?)`;
    return this.#where(`${condition} ORDER BY takenAt`, storeId, JSON.stringify(path));
  }

  /** The change sets that were made or written since a turn began, that turn's included. */
  since({ sessionId, id, storeId }: ChangeSet): StoredChangeSet[] {
    const began = `(SELECT takenAt FROM change_sets WHERE ${byKey})`;
    const condition = `storeId = @storeId AND (takenAt >= ${began} OR writtenAt >= ${began})`;
    return this.#where(condition, { sessionId, id, storeId });
  }

  /** A session's turns that changed a file or are still open, newest first. */
  turnsWithChanges(sessionId: string, most = -1): TurnChangeSet[] {
    return this.#where(`${withChanges} ORDER BY number DESC LIMIT ?`, sessionId, most);
  }

  /** Selects the same turns as `turnsWithChanges`, without the cost of parsing their changes. */
  idsWithChanges(sessionId: string): { id: string; isOpen: number }[] {
    const columns = 'id, progress IS NOT NULL AS isOpen';
    const sql = `SELECT ${columns} FROM change_sets WHERE ${withChanges} ORDER BY number DESC`;
    return this.database.all(sql, sessionId);
  }

  /** The ids of a session's turns whose folder was in a repository with a commit when they began. */
  begunAtCommit(sessionId: string): string[] {
    const sql = `SELECT id FROM change_sets WHERE sessionId = ? AND opening ->> 'head' IS NOT NULL`;
    return this.database.all<ChangeSetKey>(sql, sessionId).map(({ id }) => id);
  }

  unclosed(): (ChangeSetKey & { readonly storeId: string })[] {
    return this.database.all(
      `SELECT sessionId, id, storeId FROM change_sets INDEXED BY change_sets_unclosed
       WHERE progress IS NOT NULL AND sessionId IS NOT NULL`,
    );
  }

  /** Returns a worktree's change sets, oldest first. */
  ofWorktree(worktreeId: string): StoredChangeSet[] {
    return this.#where('worktreeId = ? ORDER BY number', worktreeId);
  }

  /** The worktree's changes that the next Apply can skip, oldest first. */
  carriedFrom(worktreeId: string): CarriedChange[] {
    return this.ofWorktree(worktreeId).flatMap(({ kind, entries, carried = [] }) => {
      const undone = new Set(entries.flatMap(({ path, isUndone }) => (isUndone ? path : [])));
      return carried.flatMap((fileChange) =>
        undone.has(fileChange.path) ? [] : { ...fileChange, kind },
      );
    });
  }

  /** Adds a change set, or replaces its changes and checkpoints. */
  save(changeSet: Omit<StoredChangeSet, 'number' | 'takenAt' | 'writtenAt'>): void {
    const { sessionId, id, kind, storeId, worktreeId = null } = changeSet;
    const { entries, folders, repositories, takenBack, carried } = changeSet;
    const json = (value: unknown): string | null => (value ? JSON.stringify(value) : null);
    this.database.run(
      `INSERT INTO change_sets
         (sessionId, id, kind, storeId, worktreeId, takenAt, hasOwnChanges, opening, last, progress, changes)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (sessionId, id) DO UPDATE SET hasOwnChanges = excluded.hasOwnChanges,
         last = excluded.last, progress = excluded.progress, changes = excluded.changes`,
      ...[sessionId, id, kind, storeId, worktreeId, Date.now(), Number(entries.some(isCounted))],
      ...[changeSet.opening, changeSet.last, changeSet.progress].map(json),
      json({ entries, folders, repositories, takenBack, carried }),
    );
  }

  noteWritten({ sessionId, id }: ChangeSetKey): void {
    const sql = `UPDATE change_sets SET writtenAt = @now WHERE ${byKey}`;
    this.database.run(sql, { sessionId, id, now: Date.now() });
  }

  forget(changeSets: readonly Pick<StoredChangeSet, 'sessionId' | 'id'>[]): void {
    const sql = 'DELETE FROM change_sets WHERE sessionId IS ? AND id = ?';
    this.database.transaction('written', () => {
      for (const { sessionId, id } of changeSets) {
        if (this.database.run(sql, sessionId, id) && sessionId) this.onForgotten({ sessionId, id });
      }
    });
  }

  /** Deletes erased sessions' change sets. An Apply's is kept while a fork still uses the same worktree. */
  forgetErased(): void {
    this.database.run('DELETE FROM change_sets WHERE sessionId IS NULL AND worktreeId IS NULL');
  }

  #where<Found = StoredChangeSet>(condition: string, ...parameters: unknown[]): Found[] {
    const parsed = (json: string | null): unknown => JSON.parse(json ?? 'null');
    return this.database
      .all<Row>(`SELECT * FROM change_sets WHERE ${condition}`, ...parameters)
      .map(({ changes, opening, last, progress, ...row }) => {
        const checkpoints = { opening: parsed(opening), last: parsed(last) };
        return {
          ...row,
          ...(parsed(changes) as Changes),
          ...checkpoints,
          progress: parsed(progress),
        } as Found;
      });
  }
}
