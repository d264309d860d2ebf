import pLimit from 'p-limit';
import type { BisectView } from '#contract/checks';
import { Refused } from '#contract/reply';
import { KeyedLocks } from '../base/keyed-locks';
import { unlessAborted } from '../base/unless-aborted';

const mostAtOnce = 2;

/** One run of a check, from when it is asked for until it ends. */
export interface CheckRun {
  readonly folderId: string;
  readonly sessionId: string | null;
  readonly stop: AbortController;
  /** Null while the run is queued. */
  startedAt: number | null;
  output: string;
}

export interface Bisect {
  readonly stop: AbortController;
  view: BisectView;
}

/** Holds the running and queued checks. At most two run at once, and only one in each folder. */
export class CheckRuns {
  /** By folder id: the last run's output and, if that run gave no result, the reason. */
  readonly lastRuns = new Map<
    string,
    { readonly output: string; readonly problem: string | null }
  >();
  /** By session id. */
  readonly bisects = new Map<string, Bisect>();
  readonly #runs = new Set<CheckRun>();
  readonly #slots = pLimit(mostAtOnce);
  readonly #folders = new KeyedLocks();
  readonly #work = new Set<Promise<unknown>>();
  #isClosed = false;

  /** `longestMs` is how long a check may run before it is stopped. */
  constructor(readonly longestMs: number) {}

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Lists a folder's runs, oldest first, so a running check comes before the queued checks. */
  in(folderId: string): CheckRun[] {
    return [...this.#runs].filter((run) => run.folderId === folderId);
  }

  sessionIds(): string[] {
    return [...this.#runs].flatMap(({ sessionId }) => sessionId ?? []);
  }

  /** Queues a run, which is listed at once. If it is stopped while queued, this rejects immediately. */
  async run<Value>(run: CheckRun, work: () => Promise<Value>): Promise<Value> {
    const { signal } = run.stop;
    if (this.#isClosed) throw stopped('Holdfast is quitting.');
    this.#runs.add(run);
    const whole = this.track(
      this.#folders.hold(run.folderId, () =>
        this.#slots(() => {
          signal.throwIfAborted();
          run.startedAt = Date.now();
          return work();
        }),
      ),
    );
    try {
      return await unlessAborted(whole, signal).catch((error: unknown) =>
        run.startedAt ? whole : Promise.reject(error as Error),
      );
    } finally {
      this.#runs.delete(run);
    }
  }

  /** Makes `close` wait for this work. */
  track<Value>(work: Promise<Value>): Promise<Value> {
    const settled = work.catch(() => undefined).finally(() => this.#work.delete(settled));
    this.#work.add(settled);
    return work;
  }

  /** Resolves when the stopped runs' processes are gone. */
  async stopIn(folderId: string, reason: Refused): Promise<void> {
    for (const run of this.in(folderId)) run.stop.abort(reason);
    await this.#folders.hold(folderId, () => Promise.resolve());
  }

  /** Stops a session's runs and its bisect. */
  stopFor(sessionId: string, reason: Refused): void {
    this.bisects.get(sessionId)?.stop.abort(stopped('The search was stopped.'));
    for (const run of this.#runs) if (run.sessionId === sessionId) run.stop.abort(reason);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { stop } of [...this.#runs, ...this.bisects.values()]) {
      stop.abort(stopped('Holdfast is quitting.'));
    }
    await Promise.all(this.#work);
  }
}

/** Builds the abort reason for a run that is ended on purpose. */
export function stopped(why: string): Refused {
  return new Refused('not_running', why);
}
