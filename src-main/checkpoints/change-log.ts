import type { Database } from '../database/database';
import type { Checkpoint, Version } from './checkpoint';
import type { Difference, FolderChange } from './difference';

export interface TurnRef {
  readonly sessionId: string;
  readonly turnId: string;
}

/**
 * Where one of a turn's files stands. Carrying `from` to `to` undoes the change, or redoes it once it is
 * undone. Each undo puts here what it found and what it left, so the next one takes exactly that back.
 */
export interface LedgerEntry {
  readonly path: string;
  readonly from: Version | null;
  readonly to: Version | null;
  readonly isUndone: boolean;
  /** An undo or a redo has overwritten someone else's edit, which `from` or `to` now includes. */
  readonly hasOverwritten?: boolean;
}

/** What a turn did, once it has its closing checkpoint. */
export interface TurnEffect {
  readonly tree: string;
  readonly files: readonly LedgerEntry[];
  readonly folders: readonly FolderChange[];
  readonly hasHeadMoved: boolean;
  /** Something that was not stored is no longer where it was. */
  readonly hasLostUnstored: boolean;
  /** The closing checkpoint came after a crash or a lost connection. */
  readonly isLate: boolean;
  /** The turns that worked in the same folder meanwhile, or in one above or below. */
  readonly overlaps: readonly (TurnRef & { readonly cwd: string })[];
}

export interface TurnChangeRecord extends TurnRef {
  readonly storeId: string;
  readonly opening: Checkpoint;
  readonly effect: TurnEffect | null;
}

export interface LogEntry extends TurnRef {
  readonly storeId: string;
  readonly takenAt: number;
  readonly isOpen: number;
}

const selectEntries =
  'SELECT sessionId, turnId, storeId, takenAt, effect IS NULL AS isOpen FROM turn_changes';
const ofTurn = 'sessionId = @sessionId AND turnId = @turnId';

/** The turns that have checkpoints. */
export class ChangeLog {
  constructor(
    private readonly database: Database,
    /** Hears of each turn that can no longer be undone, in the same transaction. */
    private readonly onForgotten: (turn: TurnRef) => void,
  ) {}

  find({ sessionId, turnId }: TurnRef): TurnChangeRecord | undefined {
    const row = this.database.get<{ storeId: string; opening: string; effect: string | null }>(
      `SELECT storeId, opening, effect FROM turn_changes WHERE ${ofTurn}`,
      { sessionId, turnId },
    );
    if (!row) return undefined;
    const opening = JSON.parse(row.opening) as Checkpoint;
    const effect = JSON.parse(row.effect ?? 'null') as TurnEffect | null;
    return { sessionId, turnId, storeId: row.storeId, opening, effect };
  }

  /** The oldest first. */
  inStore(storeId: string): LogEntry[] {
    return this.database.all(`${selectEntries} WHERE storeId = ? ORDER BY takenAt`, storeId);
  }

  /** A session's turns that changed a file or still may, the newest first. */
  withChanges(sessionId: string): LogEntry[] {
    return this.database.all(
      `${selectEntries} WHERE sessionId = @sessionId
         AND turnId IN (SELECT id FROM turns WHERE sessionId = @sessionId)
         AND (effect IS NULL OR json_array_length(effect, '$.files') > 0)
       ORDER BY takenAt DESC`,
      { sessionId },
    );
  }

  /** The ids of a session's turns whose folder was in a repository with a commit when they began. */
  begunAtCommit(sessionId: string): string[] {
    const sql = `SELECT turnId FROM turn_changes
      WHERE sessionId = ? AND opening ->> 'head' IS NOT NULL`;
    return this.database.all<TurnRef>(sql, sessionId).map(({ turnId }) => turnId);
  }

  unclosed(): LogEntry[] {
    return this.database.all(
      `${selectEntries} INDEXED BY turn_changes_unclosed WHERE effect IS NULL`,
    );
  }

  open({ sessionId, turnId }: TurnRef, storeId: string, opening: Checkpoint): void {
    this.database.run(
      'INSERT INTO turn_changes (sessionId, turnId, storeId, takenAt, opening) VALUES (?, ?, ?, ?, ?)',
      sessionId,
      turnId,
      storeId,
      Date.now(),
      JSON.stringify(opening),
    );
  }

  setEffect({ sessionId, turnId }: TurnRef, effect: TurnEffect): void {
    const values = { sessionId, turnId, effect: JSON.stringify(effect) };
    this.database.run(`UPDATE turn_changes SET effect = @effect WHERE ${ofTurn}`, values);
  }

  forget(turns: readonly TurnRef[]): void {
    this.database.transaction('written', () => {
      for (const { sessionId, turnId } of turns) {
        const turn = { sessionId, turnId };
        if (this.database.run(`DELETE FROM turn_changes WHERE ${ofTurn}`, turn)) {
          this.onForgotten(turn);
        }
      }
    });
  }
}

/** A turn's effect, as far as its two checkpoints tell it. */
export function effectOf(
  opening: Checkpoint,
  closing: Checkpoint,
  { files, folders }: Difference,
): TurnEffect {
  const hasLostHistory = opening.head !== null && closing.head === null;
  const stillLeftOut = new Map(closing.leftOut);
  return {
    tree: closing.tree,
    files: files.map(({ path, before, after }) => ({
      path,
      from: after,
      to: before,
      isUndone: false,
    })),
    folders,
    // A repository that is gone has no commits for an undo to be at odds with.
    hasHeadMoved: closing.head !== null && closing.head !== opening.head,
    hasLostUnstored: hasLostHistory || opening.leftOut.some(([path]) => !stillLeftOut.has(path)),
    isLate: false,
    overlaps: [],
  };
}
