import type { Database } from '../database/database';
import type { GitOperation, RepositorySnapshot } from '../git/snapshot';
import type { SavedCheckpoint, Version } from './checkpoint';
import type { FolderChange } from './difference';

/** A file's way from one version to another. */
export interface FileChange {
  readonly path: string;
  readonly from: Version | null;
  readonly to: Version | null;
}

export interface CarriedChange extends FileChange {
  readonly kind: ChangeSet['kind'];
}

/** Whose change an entry is. With none of these set, it is certainly the turn's own. */
export interface Attribution {
  /** It was written while none of the turn's calls ran. */
  readonly isOthers?: boolean;
  /** Why it may not be the turn's. This is also the heading of its group in the Undo dialog. */
  readonly doubt?: string;
  /** An edit call named the file, so the change is the turn's even if git ignores the file. */
  readonly isNamedByEdit?: boolean;
  /** It belongs to a merge or the like that the turn left under way. */
  readonly isFromOperation?: boolean;
}

/**
 * One change to one file. Carrying `from` to `to` undoes the change, or redoes it once it is undone.
 * Each write puts here what it left and what it found, so the next write takes exactly that back.
 */
export interface Entry extends FileChange, Attribution {
  /** Also true of a change that has not been written yet. */
  readonly isUndone: boolean;
  /** A write has overwritten someone else's edit, which `from` or `to` now includes. */
  readonly hasOverwritten?: boolean;
  /** The file lies in an ignored folder or outside the folder, so no checkpoint holds it. */
  readonly isUncaptured?: boolean;
  readonly renamedFrom?: string;
}

/** A path's index entries at both ends of a turn. Null means that nothing was staged for it. */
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
  /** What the turn began and left under way. */
  readonly operation?: GitOperation & {
    readonly isAborted?: boolean;
    /** It also changed files above the folder, which an undo cannot restore. */
    readonly reachesOutside?: boolean;
  };
}

export interface Changes {
  /** The oldest first. A file has several if others wrote it between the turn's own writes. */
  readonly entries: readonly Entry[];
  readonly folders: readonly FolderChange[];
  readonly repositories?: readonly RepositoryChange[];
  /** What would bring back the user's edits that the turn took back. */
  readonly takenBack?: readonly FileChange[];
  /** A worktree's changes that no later Apply need carry, unless that path's entry is undone. */
  readonly carried?: readonly FileChange[];
}

export interface ChangeSetKey {
  readonly sessionId: string;
  /** For a turn, the turn's id. */
  readonly id: string;
}

/** Changes to a folder that can be carried into it, backwards or forwards. */
export interface ChangeSet extends ChangeSetKey, Changes {
  /**
   * A `set-up` or an `attachment` has no entries, and only says what a worktree got that is not its work.
   * An `attachment` is whatever was copied from the project, uncommitted work included.
   */
  readonly kind: 'turn' | 'revert' | 'apply' | 'set-up' | 'attachment';
  readonly storeId: string;
  /** Set if it has `carried` changes. It then lasts as long as that worktree. */
  readonly worktreeId?: string | null;
}

export interface TurnCheckpoints {
  readonly opening: SavedCheckpoint;
  /** The closing checkpoint, or while the turn is open the latest look. */
  readonly last: SavedCheckpoint;
  /** Git's state when the turn began. It is null once the turn is closed. */
  readonly progress: readonly RepositorySnapshot[] | null;
}

export type TurnChangeSet = ChangeSet & TurnCheckpoints;

/** A change set as clean-up sees it. Only a turn has checkpoints. */
export interface StoredChangeSet extends Omit<ChangeSet, 'sessionId'>, Partial<TurnCheckpoints> {
  readonly number: number;
  /** Null once its session is erased. */
  readonly sessionId: string | null;
  readonly takenAt: number;
  /** When it was last undone, redone or written. */
  readonly writtenAt: number | null;
}

type Row = Omit<StoredChangeSet, keyof Changes | keyof TurnCheckpoints> &
  Record<'changes' | keyof TurnCheckpoints, string | null>;

const byKey = 'sessionId = @sessionId AND id = @id';
const withChanges = `sessionId = ? AND kind = 'turn' AND (hasOwnChanges OR progress IS NOT NULL)`;

/** Whether an entry counts as its turn's on the card, in the review and in the sidebar. */
export function isCounted({ isOthers }: Attribution): boolean {
  return !isOthers;
}

/** By path, why some of a file's changes may not be the turn's. */
export function doubtsIn(entries: readonly Entry[]): Map<string, string> {
  return new Map(entries.flatMap(({ path, doubt }) => (doubt ? [[path, doubt]] : [])));
}

/** The name of a merge or the like that the turn left under way, unless an undo has aborted it. */
export function openOperationIn({ repositories = [] }: Changes): string | undefined {
  return repositories.find(({ operation }) => operation && !operation.isAborted)?.operation?.name;
}

export function versionIdsOf(shifts: readonly FileChange[]): string[] {
  return shifts.flatMap(({ from, to }) => [from?.id ?? [], to?.id ?? []].flat());
}

/** The stored change sets: those of turns, reverts and Applies alike. */
export class ChangeSets {
  constructor(
    private readonly database: Database,
    /** Hears of each change set that can no longer be undone, in the same transaction. */
    private readonly onForgotten: (key: ChangeSetKey) => void,
  ) {}

  find({ sessionId, id }: ChangeSetKey): ChangeSet | undefined {
    return this.#where<ChangeSet>(byKey, { sessionId, id })[0];
  }

  findTurn({ sessionId, id }: ChangeSetKey): TurnChangeSet | undefined {
    return this.#where<TurnChangeSet>(`${byKey} AND kind = 'turn'`, { sessionId, id })[0];
  }

  /** The oldest first. */
  inStore(storeId: string): StoredChangeSet[] {
    return this.#where('storeId = ? ORDER BY takenAt', storeId);
  }

  /** The change sets that were made or written since a turn began, that turn's included. */
  since({ sessionId, id, storeId }: ChangeSet): StoredChangeSet[] {
    const began = `(SELECT takenAt FROM change_sets WHERE ${byKey})`;
    const condition = `storeId = @storeId AND (takenAt >= ${began} OR writtenAt >= ${began})`;
    return this.#where(condition, { sessionId, id, storeId });
  }

  /** A session's turns that changed a file or still may, the newest first. */
  turnsWithChanges(sessionId: string, most = -1): TurnChangeSet[] {
    return this.#where(`${withChanges} ORDER BY number DESC LIMIT ?`, sessionId, most);
  }

  /** As `turnsWithChanges`, without reading the changes. */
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

  /** The oldest first. */
  ofWorktree(worktreeId: string): StoredChangeSet[] {
    return this.#where('worktreeId = ? ORDER BY number', worktreeId);
  }

  /** A worktree's changes that the next Apply need not carry, the oldest first. */
  carriedFrom(worktreeId: string): CarriedChange[] {
    return this.ofWorktree(worktreeId).flatMap(({ kind, entries, carried = [] }) => {
      const undone = new Set(entries.flatMap(({ path, isUndone }) => (isUndone ? path : [])));
      return carried.flatMap((shift) => (undone.has(shift.path) ? [] : { ...shift, kind }));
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

  /** An erased session's Apply stays for as long as a fork still works in that worktree. */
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
