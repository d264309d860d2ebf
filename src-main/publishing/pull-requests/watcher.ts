import type { RemoteStanding } from '#contract/landing';
import { messageOf } from '#contract/reply';
import type { HostFolder } from '../../hosts/host';
import type { BranchKey } from '../branch-records';
import type { WatcherParts } from './watcher-parts';

interface ProjectState {
  /** Chains the project's reads, so that they run one at a time. */
  lane: Promise<void>;
  batchReadAt: number;
  failures: number;
  retryAt: number;
  problem: string | null;
  /**
   * For each branch: when its pull request was last read, the remote branch's commit then, and when
   * a push was last seen.
   */
  readonly reads: Map<string, { at: number; commit?: string | null; pushedAt: number }>;
}

const minuteMs = 60_000;
const othersEveryMs = 15 * minuteMs;
const longestBackOffMs = 60 * minuteMs;
/**
 * For this long after a push, a pull request is polled as if its checks were running, because they
 * may be about to start.
 */
const checksStartMs = 5 * minuteMs;

const load = () => import('./reading');

/**
 * Decides when pull requests are read. A pull request that is on screen or has checks running is
 * read at most every minute. A project's other open pull requests are read together every 15
 * minutes. Each failure doubles the project's back-off.
 */
export class PullRequestWatcher {
  readonly #projects = new Map<string, ProjectState>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #isClosed = false;

  constructor(private readonly parts: WatcherParts) {}

  start(): void {
    this.#timer ??= setInterval(() => void this.pollOthers(), minuteMs).unref();
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
  }

  problemIn(workspaceId: string): string | null {
    return this.#stateOf(workspaceId).problem;
  }

  /**
   * Reads the shown branch's pull request if it is due. A push makes it due at once, because the
   * stored checks are then for an older commit.
   */
  noteShown(key: BranchKey, { name, commit }: RemoteStanding): void {
    const { reads } = this.#stateOf(key.workspaceId);
    const last = reads.get(key.branch);
    const isPushed = !!last?.commit && last.commit !== commit;
    if (!isPushed && last?.commit && Date.now() - last.at < minuteMs) return;
    reads.set(key.branch, {
      at: Date.now(),
      commit,
      pushedAt: isPushed ? Date.now() : (last?.pushedAt ?? 0),
    });
    void this.#read(key.workspaceId, async (project) =>
      (await load()).readInDetail(this.parts, project, key, name),
    );
  }

  /** Reads a pull request now, because the user is waiting for it or has just created it. */
  async readNow(key: BranchKey, remote: string): Promise<void> {
    const state = this.#stateOf(key.workspaceId);
    state.retryAt = 0;
    state.reads.set(key.branch, {
      ...state.reads.get(key.branch),
      at: Date.now(),
      pushedAt: Date.now(),
    });
    await this.#read(key.workspaceId, async (project) =>
      (await load()).readInDetail(this.parts, project, key, remote),
    );
  }

  async pollOthers(): Promise<void> {
    const now = Date.now();
    for (const [workspaceId, all] of Map.groupBy(
      this.parts.branches.watched(),
      (one) => one.workspaceId,
    )) {
      const state = this.#stateOf(workspaceId);
      const isTime = now - state.batchReadAt >= othersEveryMs;
      const due = all.filter(({ branch, pullRequest: { checks } }) => {
        const { at = 0, pushedAt = 0 } = state.reads.get(branch) ?? {};
        const isRunning = checks === 'running' || now - pushedAt < checksStartMs;
        return now - at >= minuteMs && (isTime || isRunning);
      });
      if (due.length === 0 || now < state.retryAt) continue;
      if (isTime) state.batchReadAt = now;
      await this.#read(workspaceId, async (project) =>
        (await load()).readInBatch(this.parts, project, due),
      );
    }
  }

  #read(workspaceId: string, work: (project: HostFolder) => Promise<void>): Promise<void> {
    const { workspaces, hosts, publish } = this.parts;
    const state = this.#stateOf(workspaceId);
    const attempt = async (): Promise<void> => {
      const before = state.problem;
      try {
        const project =
          !this.#isClosed && Date.now() >= state.retryAt && workspaces.folderOf(workspaceId);
        if (!project || !hosts.isReachable(project.host)) return;
        await work(project);
        Object.assign(state, { failures: 0, problem: null });
      } catch (error) {
        state.retryAt = Date.now() + Math.min(minuteMs * 2 ** ++state.failures, longestBackOffMs);
        state.problem = messageOf(error);
      }
      if (state.problem !== before && !this.#isClosed) publish({ type: 'standing', workspaceId });
    };
    return (state.lane = state.lane.then(attempt));
  }

  #stateOf(workspaceId: string): ProjectState {
    const blank = {
      lane: Promise.resolve(),
      batchReadAt: 0,
      failures: 0,
      retryAt: 0,
      problem: null,
      reads: new Map(),
    };
    const state = this.#projects.get(workspaceId) ?? blank;
    this.#projects.set(workspaceId, state);
    return state;
  }
}
