import { randomUUID } from 'node:crypto';
import { Refused } from '#contract/reply';
import type { SessionWorktree, WorktreePlan } from '#contract/worktree';
import { KeyedLocks } from '../base/keyed-locks';
import type { ByPath, LeftOut, Needs, StoredCheckpoint } from '../checkpoints/checkpoint';
import type { Database } from '../database/database';
import type { Catalog } from './catalog';

export interface WorktreeLocation {
  readonly hostId: string;
  readonly root: string;
  /** The project's path within its repository. Sessions work in the same subfolder of the worktree. */
  readonly subfolder: string;
}

interface WorktreeDetails {
  /** The title that the worktree's branch is named after. */
  readonly title: string;
  readonly plan: WorktreePlan;
  /** True until the worktree has been created on disk for the first time. */
  readonly isNew: boolean;
  /** Becomes `begun` when a set-up starts, and `over` when the first message is sent. */
  readonly setUp: 'owed' | 'begun' | 'over';
  /** True if the last set-up failed or its files are gone, and no message has been sent since. */
  readonly lacksSetUp?: boolean;
  /** Its code came from a remote branch. Until the user agrees, it gets no `.env` files and no set-up. */
  readonly isUntrusted?: boolean;
  readonly site?: WorktreeLocation;
  /** Each worktree reserves ten ports, starting at this one. */
  readonly port?: number;
  /** The commit at which the worktree was first created, and the branch that the commit came from. */
  readonly origin?: { readonly commit: string; readonly branch: string | null };
  /** The branch that Holdfast created for the worktree. Holdfast never deletes any other branch. */
  readonly ownBranch?: string;
  /** The name of the worktree's directory under `.git/worktrees`. */
  readonly gitName?: string;
  /** The path to which the folder is atomically renamed before anything in it is deleted. */
  readonly trash?: string;
  /** Renamed folders that could not be deleted yet. */
  readonly leftovers?: readonly string[];
}

export interface Worktree extends WorktreeDetails {
  readonly number: number;
  readonly id: string;
  readonly workspaceId: string;
  /** While `making`, the folder holds none of the user's work. `leaving` means that all work is stored. */
  readonly state: 'absent' | 'making' | 'present' | 'leaving';
  readonly branch: string | null;
  readonly path: string | null;
}

/** What to restore into a worktree when it is next created. */
export interface Contents {
  readonly head: string;
  readonly isDetached?: boolean;
  /** A checkpoint of the subfolder in which sessions work or, if `isWhole`, of the whole worktree. */
  readonly files?: StoredCheckpoint & { readonly isWhole: boolean };
  /** Where git's index file is kept in a checkpoint store. */
  readonly index?: { readonly storeId: string; readonly id: string };
  /** Submodules that had no local work. They are restored empty, for git to fetch again. */
  readonly submodules?: readonly string[];
  /** The paths that were not stored, and so cannot be restored. */
  readonly omitted?: readonly string[];
}

export interface StoredWork {
  readonly contents?: Contents;
  /** A checkpoint of the worktree as it was first created. */
  readonly start?: StoredCheckpoint;
  /** Files made by a set-up that checkpoints leave out. `madeAt` is that set-up's end, in host time. */
  readonly disposable: ByPath<LeftOut & { readonly madeAt?: number }>;
  /** The worktree's own commits that its reflog lacks, because it was archived or inherited them. */
  readonly ownCommits?: readonly string[];
}

type Row = Omit<Worktree, keyof WorktreeDetails> & { readonly facts: string };

const select = 'SELECT number, id, workspaceId, state, branch, path, facts FROM worktrees';

/** Owns the `worktrees` table, including worktrees not yet created. A fork shares its parent's worktree. */
export class Worktrees {
  /** Hold a worktree's lock, keyed by its id, while creating, repairing or removing it. */
  readonly locks = new KeyedLocks();

  constructor(
    private readonly database: Database,
    private readonly catalog: Catalog,
  ) {}

  all(): Worktree[] {
    return this.database.all<Row>(`${select} ORDER BY number`).map(recordOf);
  }

  allIn(workspaceId: string): Worktree[] {
    return this.database.all<Row>(`${select} WHERE workspaceId = ?`, workspaceId).map(recordOf);
  }

  find(id: string): Worktree | undefined {
    const row = this.database.get<Row>(`${select} WHERE id = ?`, id);
    return row && recordOf(row);
  }

  get(id: string): Worktree {
    const worktree = this.find(id);
    if (worktree) return worktree;
    throw new Refused('not_found', 'That worktree no longer exists.');
  }

  ofSession(sessionId: string): Worktree | undefined {
    const { worktreeId } = this.catalog.folderOf(sessionId);
    return worktreeId ? this.get(worktreeId) : undefined;
  }

  /** Like `ofSession`, but throws if the session has no worktree. */
  needed(sessionId: string): Worktree {
    const worktree = this.ofSession(sessionId);
    if (worktree) return worktree;
    throw new Refused('invalid', 'This session does not work in a worktree.');
  }

  /** Records a worktree to be created later, and returns its id. No folder is created yet. */
  plan(workspaceId: string, title: string, plan: WorktreePlan): string {
    const id = randomUUID();
    const facts: WorktreeDetails = {
      title,
      plan,
      isNew: true,
      setUp: 'owed',
      isUntrusted:
        !!plan.remote ||
        this.allIn(workspaceId).some(
          (other) => other.isUntrusted && !!plan.from && other.branch === plan.from,
        ),
    };
    const kept: StoredWork = { disposable: [] };
    const sql = `INSERT INTO worktrees (id, workspaceId, state, facts, kept)
      VALUES (?, ?, 'absent', ?, ?)`;
    this.database.run(sql, id, workspaceId, JSON.stringify(facts), JSON.stringify(kept));
    return id;
  }

  /** The change is synced, because the next change to the worktree's folder relies on this record. */
  update(id: string, change: Partial<Worktree>, keptChange?: Partial<StoredWork>): Worktree {
    return this.database.transaction('synced', () => {
      const { number, workspaceId, state, branch, path, ...facts } = { ...this.get(id), ...change };
      this.database.run(
        'UPDATE worktrees SET workspaceId = ?, state = ?, branch = ?, path = ?, facts = ? WHERE number = ?',
        ...[workspaceId, state, branch, path, JSON.stringify(facts), number],
      );
      if (keptChange) {
        const kept = JSON.stringify({ ...this.kept(id), ...keptChange });
        this.database.run('UPDATE worktrees SET kept = ? WHERE id = ?', kept, id);
      }
      for (const session of this.catalog.sharing(id)) this.catalog.announce(session.id);
      return this.get(id);
    });
  }

  keep(id: string, change: Partial<StoredWork>): void {
    this.update(id, {}, change);
  }

  kept(id: string): StoredWork {
    const row = this.database.get<{ kept: string }>('SELECT kept FROM worktrees WHERE id = ?', id);
    return JSON.parse(row?.kept ?? 'null') as StoredWork;
  }

  /** The objects that a checkpoint store must keep so that the worktree can be restored and applied. */
  needsOf(id: string, storeId: string): Needs {
    const { contents, start } = this.kept(id);
    return {
      trees: [start, contents?.files].flatMap((stored) =>
        stored?.storeId === storeId ? stored.checkpoint.tree : [],
      ),
      contents: contents?.index?.storeId === storeId ? [contents.index.id] : [],
    };
  }

  /** What is needed to tell the worktree's own commits from other commits. */
  historyOf(id: string): { known?: readonly string[]; ownBranch?: string } {
    return { known: this.kept(id).ownCommits, ownBranch: this.get(id).ownBranch };
  }

  /** Call this only once no session refers to the worktree. */
  forget(id: string): void {
    this.database.run('DELETE FROM worktrees WHERE id = ?', id);
  }
}

/** The ref that protects an archived worktree's HEAD and staged files from git's garbage collection. */
export function keepingRef(id: string): string {
  return `refs/holdfast/${id}`;
}

export function isOnDisk({ state, leftovers = [] }: Worktree): boolean {
  return state !== 'absent' || leftovers.length > 0;
}

export function viewOf({
  id,
  branch,
  path,
  state,
  lacksSetUp = false,
  isUntrusted = false,
}: Worktree): SessionWorktree {
  return { id, branch, path, isPresent: state === 'present', lacksSetUp, isUntrusted };
}

function recordOf({ facts, ...row }: Row): Worktree {
  return { ...(JSON.parse(facts) as WorktreeDetails), ...row };
}
