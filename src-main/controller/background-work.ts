import { Refused } from '#contract/reply';
import type { BackgroundProcess } from '#contract/session';
import type { Log } from '../base/log';
import type { LiveRuntime } from './live-runtime';

const pollMs = 2000;

/** Tracks the processes that a session's runtimes have left running. */
export class BackgroundWork {
  /** A runtime stays in this map while the runtime, or anything that it started, is alive. */
  readonly #runtimes = new Map<LiveRuntime, readonly BackgroundProcess[]>();
  /** True if listing some runtime's processes failed last time, so more may be running than are listed. */
  #isInDoubt = false;
  #announced = JSON.stringify([[], false]);
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly isTurnRunning: () => boolean,
    private readonly onChange: () => void,
    private readonly log: Log,
  ) {}

  get listed(): BackgroundProcess[] {
    return [...this.#runtimes.values()].flat();
  }

  get isKnownToBeEmpty(): boolean {
    return !this.#isInDoubt && this.listed.length === 0;
  }

  add(live: LiveRuntime): void {
    this.#runtimes.set(live, []);
  }

  /** Updates the list now, and keeps polling while anything may still be running. */
  async refresh(): Promise<void> {
    const looks = await Promise.all([...this.#runtimes.keys()].map((live) => this.#look(live)));
    this.#isInDoubt = looks.includes('failed');
    // Refreshes can overlap, so compare with what was announced last.
    const before = this.#announced;
    this.#announced = JSON.stringify([this.listed, this.#isInDoubt]);
    if (before !== this.#announced) this.onChange();

    clearTimeout(this.#timer);
    if (!this.isKnownToBeEmpty) this.#timer = setTimeout(() => void this.refresh(), pollMs).unref();
  }

  /** The processes running right now, including the turn's. A runtime that cannot be listed is skipped. */
  async running(): Promise<BackgroundProcess[]> {
    const looks = await Promise.allSettled(
      [...this.#runtimes.keys()].map((live) => live.scope.background()),
    );
    return looks.flatMap((look) => (look.status === 'fulfilled' ? look.value : []));
  }

  async stop(id: string): Promise<void> {
    const [live] =
      [...this.#runtimes].find(([, listed]) => listed.some((one) => one.id === id)) ?? [];
    await live?.scope.reapBackground(id);
    await this.refresh();
    const survivor = this.listed.find((one) => one.id === id);
    if (survivor) throw new Refused('unavailable', `Process ${survivor.pid} could not be ended.`);
  }

  async close(): Promise<void> {
    const runtimes = [...this.#runtimes.keys()];
    this.#runtimes.clear();
    clearTimeout(this.#timer);
    const results = await Promise.allSettled(
      runtimes.flatMap((live) => [live.close(), live.scope.reapAll()]),
    );
    for (const result of results) {
      if (result.status === 'rejected') this.log('Could not end a process', result.reason);
    }
  }

  async #look(live: LiveRuntime): Promise<'seen' | 'failed'> {
    let found: BackgroundProcess[];
    try {
      found = await live.background();
    } catch (error) {
      this.log('Could not list background processes', error);
      return 'failed';
    }

    const known = this.#runtimes.get(live);
    // During a turn, a newly found process may be one of the turn's tools, so it is not listed as background
    // work.
    const isListed = ({ id }: BackgroundProcess): boolean =>
      !this.isTurnRunning() || (known?.some((one) => one.id === id) ?? false);
    if (found.length === 0 && live.signal.aborted) this.#runtimes.delete(live);
    else if (known) this.#runtimes.set(live, found.filter(isListed));
    return 'seen';
  }
}
