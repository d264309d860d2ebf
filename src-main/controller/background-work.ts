import { Refused } from '#contract/reply';
import type { BackgroundProcess } from '#contract/session';
import type { Log } from '../base/log';
import type { LiveRuntime } from './live-runtime';

const pollMs = 2000;

/** What a session's runtimes have left running: processes and subagents. */
export class BackgroundWork {
  /** A runtime stays here for as long as it, or anything that it started, is alive. */
  readonly #runtimes = new Map<LiveRuntime, readonly BackgroundProcess[]>();
  /** The last look at some runtime's processes failed, so there may be more than are listed. */
  #isInDoubt = false;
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

  /** Looks now, and again for as long as there may be something. */
  async refresh(): Promise<void> {
    const before = JSON.stringify([this.listed, this.#isInDoubt]);
    const looks = await Promise.all([...this.#runtimes.keys()].map((live) => this.#look(live)));
    this.#isInDoubt = looks.includes('failed');
    if (before !== JSON.stringify([this.listed, this.#isInDoubt])) this.onChange();

    clearTimeout(this.#timer);
    if (!this.isKnownToBeEmpty) this.#timer = setTimeout(() => void this.refresh(), pollMs).unref();
  }

  /** What is running at this moment, the running turn's own included. Nothing, if that cannot be found out. */
  async commands(): Promise<string[]> {
    const looks = await Promise.allSettled(
      [...this.#runtimes.keys()].map((live) => live.scope.background()),
    );
    return looks.flatMap((look) =>
      look.status === 'fulfilled' ? look.value.map(({ command }) => command) : [],
    );
  }

  async stop(id: string, patienceMs: number): Promise<void> {
    const [live] =
      [...this.#runtimes].find(([, listed]) => listed.some((one) => one.id === id)) ?? [];
    await live?.stopBackground(id, AbortSignal.timeout(patienceMs));
    await this.refresh();
    const survivor = this.listed.find((one) => one.id === id);
    if (!survivor) return;
    const name = survivor.pid === null ? 'The subagent' : `Process ${survivor.pid}`;
    throw new Refused('unavailable', `${name} could not be ended.`);
  }

  /** Ends every runtime, with all that it started. */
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
    // A running turn's own tools are among those found, and they are not yet in the background.
    const isListed = ({ id }: BackgroundProcess): boolean =>
      !this.isTurnRunning() || (known?.some((one) => one.id === id) ?? false);
    if (found.length === 0 && live.signal.aborted) this.#runtimes.delete(live);
    else if (known) this.#runtimes.set(live, found.filter(isListed));
    return 'seen';
  }
}
