import {
  isOpenPullRequest,
  type PullRequest,
  type PullRequestText,
  type Stage,
} from '#contract/landing';
import type { Database } from '../database/database';
import type { BranchStart } from '../git/history';
import type { BranchMove } from '../runtimes/shell/script';
import type { Catalog } from '../sessions/catalog';

export interface BranchKey {
  readonly workspaceId: string;
  readonly branch: string;
}

export interface RecordedMove extends BranchMove {
  readonly startedAt: number;
  /** Git failed and exited by itself, so it has left no lock file. */
  readonly hasExited?: boolean;
}

/** What Holdfast remembers about a branch, because git cannot tell it later. */
export interface BranchRecord {
  /**
   * Where the branch was created. Branch names get reused, so the other fields apply only to the
   * branch with this start.
   */
  readonly start?: BranchStart;
  /** An Update or a Merge that is running, or was interrupted. */
  readonly move?: RecordedMove;
  /** The branch's commit when it was last seen to have commits that its base lacks. */
  readonly lastAhead?: string;
  /** A hash of the worktree's state when Apply and commit took all of its work. */
  readonly appliedAt?: string;
  readonly pullRequest?: PullRequest;
  readonly pullRequestText?: PullRequestText;
}

/**
 * A session's stage before its pull request is considered, with the branch and commit at which it was read.
 */
export interface LocalStage {
  readonly branch: string;
  readonly head: string | null;
  readonly stage: Stage | null;
}

/** Owns the tables `branches` and `session_stages`. */
export class BranchRecords {
  readonly #moving = new Set<BranchKey>();

  constructor(
    private readonly database: Database,
    private readonly catalog: Catalog,
  ) {}

  get({ workspaceId, branch }: BranchKey): BranchRecord {
    const sql = 'SELECT record FROM branches WHERE workspaceId = ? AND branch = ?';
    return JSON.parse(
      this.database.get<{ record: string }>(sql, workspaceId, branch)?.record ?? '{}',
    ) as BranchRecord;
  }

  /**
   * A change that records a `move` is synced to disk, because recovering from an interrupted git
   * relies on that record.
   */
  change(key: BranchKey, change: BranchRecord): void {
    const before = this.get(key);
    const record = JSON.stringify({ ...before, ...change });
    if (record === JSON.stringify(before)) return;
    this.database.transaction(change.move ? 'synced' : 'written', () => {
      const sql = 'INSERT OR REPLACE INTO branches (workspaceId, branch, record) VALUES (?, ?, ?)';
      this.database.run(sql, key.workspaceId, key.branch, record);
      for (const id of 'pullRequest' in change ? this.sessionsOn(key) : []) {
        const local = this.localStageOf(id);
        if (local) this.setStage(id, key.workspaceId, local);
      }
    });
  }

  /** Git is at work on the branch's recorded move, so that move has not been cut short. */
  isMoving({ workspaceId, branch }: BranchKey): boolean {
    return [...this.#moving].some(
      (key) => key.workspaceId === workspaceId && key.branch === branch,
    );
  }

  async whileMoving<Result>(key: BranchKey, work: () => Promise<Result>): Promise<Result> {
    this.#moving.add(key);
    try {
      return await work();
    } finally {
      this.#moving.delete(key);
    }
  }

  /**
   * Records a branch's start. If it differs from the stored start, the record belongs to an earlier
   * branch of the same name, and is deleted.
   */
  noteStart(key: BranchKey, start: BranchStart): void {
    const known = this.get(key).start ?? start;
    if (known.commit !== start.commit || known.at !== start.at) {
      const sql = 'DELETE FROM branches WHERE workspaceId = ? AND branch = ?';
      this.database.transaction('written', () =>
        this.database.run(sql, key.workspaceId, key.branch),
      );
    }
    this.change(key, { start });
  }

  /** The open pull requests of active sessions. */
  watched(): (BranchKey & { readonly pullRequest: PullRequest })[] {
    const sql = `SELECT workspaceId, branch, record -> 'pullRequest' AS pullRequest FROM branches
      WHERE record ->> '$.pullRequest.state' IN ('open', 'draft')`;
    return this.database
      .all<BranchKey & { pullRequest: string }>(sql)
      .filter((key) => this.sessionsOn(key).length > 0)
      .map((row) => ({ ...row, pullRequest: JSON.parse(row.pullRequest) as PullRequest }));
  }

  /** The active sessions whose work is on a branch. */
  sessionsOn({ workspaceId, branch }: BranchKey): string[] {
    const sql = `SELECT id FROM session_stages JOIN sessions ON id = sessionId
      WHERE branch = ? AND workspaceId = ? AND shelf = 'active'`;
    return this.database.all<{ id: string }>(sql, branch, workspaceId).map(({ id }) => id);
  }

  localStageOf(sessionId: string): LocalStage | undefined {
    const sql = 'SELECT branch, head, localStage AS stage FROM session_stages WHERE sessionId = ?';
    return this.database.get(sql, sessionId);
  }

  setStage(sessionId: string, workspaceId: string, local: LocalStage): void {
    const { branch, head } = local;
    const stage = withPullRequest(local, this.get({ workspaceId, branch }).pullRequest);
    const sql = `INSERT INTO session_stages (sessionId, branch, head, localStage, stage)
      SELECT id, @branch, @head, @localStage, @stage FROM sessions WHERE id = @sessionId
      ON CONFLICT DO UPDATE SET branch = @branch, head = @head, localStage = @localStage, stage = @stage
      WHERE (branch, head, localStage, stage) IS NOT (@branch, @head, @localStage, @stage)`;
    this.database.transaction('written', () => {
      const values = { sessionId, branch, head, localStage: local.stage, stage };
      if (this.database.run(sql, values) > 0) this.catalog.announce(sessionId);
    });
  }
}

/** Work that is not in the pull request yet matters more than the pull request's state. */
function withPullRequest(
  { stage, head }: LocalStage,
  pullRequest: PullRequest | undefined,
): Stage | null {
  if (stage === 'uncommitted' || stage === 'unfinished') return stage;
  if (pullRequest?.state === 'merged' && pullRequest.head === head) {
    return 'merged';
  }
  if (stage !== 'pushed' || !isOpenPullRequest(pullRequest)) return stage;
  return pullRequest.checks === 'failed' ? 'failing' : 'open';
}
