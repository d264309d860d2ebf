import { randomUUID } from 'node:crypto';
import { Refused } from '#contract/reply';
import type { SessionWorktree, WorktreePlan } from '#contract/worktree';
import { KeyedLocks } from '../base/keyed-locks';
import type { ByPath, LeftOut, Needs, StoredCheckpoint } from '../checkpoints/checkpoint';
import type { Database } from '../database/database';
import type { Catalog } from './catalog';

/** Where a worktree lies. */
export interface WorktreeLocation {
  readonly hostId: string;
  readonly root: string;
  /** The project's place in its repository, and so its sessions' in the worktree. */
  readonly subfolder: string;
}

interface WorktreeDetails {
  /** What its branch is named after. */
  readonly title: string;
  readonly plan: WorktreePlan;
  /** It has never been present. */
  readonly isNew: boolean;
  /** It is `begun` once a set-up has started, and `over` once a message has. */
  readonly setUp: 'owed' | 'begun' | 'over';
  /** Its last set-up did not succeed, or what that made is gone, and no message has been sent since. */
  readonly lacksSetUp?: boolean;
  readonly site?: WorktreeLocation;
  /** The first of its ten. */
  readonly port?: number;
  /** The commit that it was first made at, and the branch that had that commit. */
  readonly origin?: { readonly commit: string; readonly branch: string | null };
  /** The branch that Holdfast made for it. No other is ever deleted. */
  readonly ownBranch?: string;
  /** Its folder's name in the repository's `worktrees`. */
  readonly gitName?: string;
  /** What the folder is renamed to, in one step, before anything in it is deleted. */
  readonly trash?: string;
  /** Renamed folders that could not be deleted yet. */
  readonly leftovers?: readonly string[];
}

export interface Worktree extends WorktreeDetails {
  readonly number: number;
  readonly id: string;
  readonly workspaceId: string;
  /** While it is `making`, its folder holds nothing of the user's. It is `leaving` once all is stored. */
  readonly state: 'absent' | 'making' | 'present' | 'leaving';
  readonly branch: string | null;
  readonly path: string | null;
}

/** What a worktree is to hold when it is next made. */
export interface Contents {
  readonly head: string;
  readonly isDetached?: boolean;
  /** Of the folder that its sessions work in, or with `isWhole` of its root. */
  readonly files?: StoredCheckpoint & { readonly isWhole: boolean };
  /** Git's index, as a content of a store. */
  readonly index?: { readonly storeId: string; readonly id: string };
  /** Submodules that held nothing of their own. They are left empty, for git to fetch. */
  readonly submodules?: readonly string[];
  /** What was not stored, and so does not come back. */
  readonly omitted?: readonly string[];
}

export interface StoredWork {
  readonly contents?: Contents;
  /** Its files as it was first made. */
  readonly start?: StoredCheckpoint;
  /** What set-ups made that checkpoints leave out. `madeAt` is when that set-up ended, on the host's clock. */
  readonly disposable: ByPath<LeftOut & { readonly madeAt?: number }>;
  /** Commits of its own that its reflog lacks, because it was put away or has inherited them. */
  readonly ownCommits?: readonly string[];
}

type Row = Omit<Worktree, keyof WorktreeDetails> & { readonly facts: string };

const select = 'SELECT number, id, workspaceId, state, branch, path, facts FROM worktrees';

/** The records of the worktrees that Holdfast has made or is to make. A fork shares its parent's. */
export class Worktrees {
  /** By id. Hold it to make, mend or remove one. */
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

  /** As `ofSession`, for what only a session with a worktree can do. */
  needed(sessionId: string): Worktree {
    const worktree = this.ofSession(sessionId);
    if (worktree) return worktree;
    throw new Refused('invalid', 'This session does not work in a worktree.');
  }

  /** It touches no disk. */
  plan(workspaceId: string, title: string, plan: WorktreePlan): string {
    const id = randomUUID();
    const facts: WorktreeDetails = { title, plan, isNew: true, setUp: 'owed' };
    const kept: StoredWork = { disposable: [] };
    const sql = `INSERT INTO worktrees (id, workspaceId, state, facts, kept)
      VALUES (?, ?, 'absent', ?, ?)`;
    this.database.run(sql, id, workspaceId, JSON.stringify(facts), JSON.stringify(kept));
    return id;
  }

  /** It is synced, since what is done to the disk next relies on it. */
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

  /** What a store has to keep for a worktree to be brought back and applied. */
  needsOf(id: string, storeId: string): Needs {
    const { contents, start } = this.kept(id);
    return {
      trees: [start, contents?.files].flatMap((stored) =>
        stored?.storeId === storeId ? stored.checkpoint.tree : [],
      ),
      contents: contents?.index?.storeId === storeId ? [contents.index.id] : [],
    };
  }

  /** What it takes to tell a worktree's own commits from others'. */
  historyOf(id: string): { known?: readonly string[]; ownBranch?: string } {
    return { known: this.kept(id).ownCommits, ownBranch: this.get(id).ownBranch };
  }

  /** No session may refer to it any more. */
  forget(id: string): void {
    this.database.run('DELETE FROM worktrees WHERE id = ?', id);
  }
}

/** The ref that keeps a worktree's HEAD and staged files from git's garbage collection while it is put away. */
export function keepingRef(id: string): string {
  return `refs/holdfast/${id}`;
}

export function isOnDisk({ state, leftovers = [] }: Worktree): boolean {
  return state !== 'absent' || leftovers.length > 0;
}

export function viewOf({ id, branch, path, state, lacksSetUp = false }: Worktree): SessionWorktree {
  return { id, branch, path, isPresent: state === 'present', lacksSetUp };
}

function recordOf({ facts, ...row }: Row): Worktree {
  return { ...(JSON.parse(facts) as WorktreeDetails), ...row };
}
