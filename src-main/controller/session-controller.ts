import { isShellCommand } from '#contract/draft';
import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import type { Activity, BackgroundProcess } from '#contract/session';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { LiveRuntime } from './live-runtime';
import { RuntimeSlot, type Acquisition, type Candidate } from './runtime-slot';
import type { RuntimeSource } from './runtime-source';
import type { Turn, TurnRequest } from './turn';

const backgroundPollMs = 2000;

export interface ControllerParts {
  readonly runtimes: RuntimeSource;
  readonly createTurn: (request: TurnRequest, slot: RuntimeSlot, onActivity: () => void) => Turn;
  readonly agents: Pick<AgentDirectory, 'findSoon'>;
  readonly database: Pick<Database, 'stamp'>;
  readonly publish: Publish;
  readonly log: Log;
}

/** Owns one live session's runtimes and processes, and runs one turn at a time. */
export class SessionController {
  readonly #agent: RuntimeSlot;
  readonly #shell: RuntimeSlot;
  /** A runtime stays here for as long as it, or anything that it started, is alive. */
  readonly #runtimes = new Set<LiveRuntime>();
  #running: Turn | undefined;
  #background: readonly BackgroundProcess[] = [];
  #backgroundTimer: NodeJS.Timeout | undefined;
  lastActive = performance.now();

  constructor(
    private readonly parts: ControllerParts,
    readonly sessionId: string,
    private readonly onQuiet: () => void,
  ) {
    const create = (wanted: Acquisition): Candidate => {
      const candidate = parts.runtimes.candidate(sessionId, wanted);
      this.#runtimes.add(candidate.live);
      return candidate;
    };
    this.#agent = new RuntimeSlot(create);
    this.#shell = new RuntimeSlot(create);
  }

  /** A turn is under way, or one that has ended is still winding down. */
  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  get turn(): Turn | undefined {
    return this.#running?.state.hasEnded === false ? this.#running : undefined;
  }

  /** Closing it would end nothing that the user is using. */
  get isIdle(): boolean {
    return !this.isBusy && this.#background.length === 0;
  }

  get isWarm(): boolean {
    return this.#agent.isWarm;
  }

  get activity(): Activity {
    return {
      sessionId: this.sessionId,
      asks: this.turn?.asks.waiting ?? [],
      tails: this.turn?.output.tails ?? {},
      processes: this.#background,
      stamp: this.parts.database.stamp(),
    };
  }

  /** Settles when the controller can take another turn. */
  async run(request: TurnRequest): Promise<void> {
    if (this.#running) throw new Error('The session is already running a turn.');
    const slot = isShellCommand(request.message.text) ? this.#shell : this.#agent;
    this.#running = this.parts.createTurn(request, slot, () => this.#announce());
    try {
      await this.#running.run();
    } catch (error) {
      this.parts.log('A turn did not wind down cleanly', error);
    }
    // A command may have installed an agent.
    if (slot === this.#shell) this.#findAgents();
    await this.#watchBackground();
    this.#running = undefined;
    this.lastActive = performance.now();
    this.onQuiet();
  }

  async stopProcess(processId: string): Promise<void> {
    const reaped = [...this.#runtimes].map(({ scope }) => scope.reapBackground(processId));
    const [survivor] = (await Promise.all(reaped)).flat();
    this.#background = this.#background.filter(({ id }) => id !== processId || survivor);
    this.#announce();
    this.onQuiet();
    if (survivor) throw new Refused('unavailable', `Process ${survivor.pid} could not be ended.`);
  }

  /** Stops the turn and ends every process of the session. */
  async close(): Promise<void> {
    this.#running?.abandon();
    await this.#running?.woundDown;
    clearTimeout(this.#backgroundTimer);

    const runtimes = [...this.#runtimes];
    this.#runtimes.clear();
    const results = await Promise.allSettled(
      runtimes.flatMap((live) => [live.close(), live.scope.reapAll()]),
    );
    for (const result of results) {
      if (result.status === 'rejected') this.parts.log('Could not end a process', result.reason);
    }
    this.#background = [];
    this.#announce();
  }

  /** Lists what turns have left running, and keeps the list true for as long as it has entries. */
  async #watchBackground(): Promise<void> {
    clearTimeout(this.#backgroundTimer);
    const found: BackgroundProcess[] = [];
    for (const live of this.#runtimes) {
      const processes = await live.scope.background().catch((error: unknown) => {
        this.parts.log('Could not list background processes', error);
        return null;
      });
      if (processes?.length === 0 && live.signal.aborted) this.#runtimes.delete(live);
      found.push(...(processes ?? []));
    }

    // While a turn runs, its own tools are among these, and they are not yet in the background.
    const isListed = ({ id }: BackgroundProcess): boolean =>
      !this.turn || this.#background.some((listed) => listed.id === id);
    const processes = found.filter(isListed);
    if (JSON.stringify(processes) !== JSON.stringify(this.#background)) {
      this.#background = processes;
      this.#announce();
      if (this.isIdle) this.onQuiet();
    }
    if (processes.length > 0) {
      clearTimeout(this.#backgroundTimer);
      this.#backgroundTimer = setTimeout(
        () => void this.#watchBackground(),
        backgroundPollMs,
      ).unref();
    }
  }

  #findAgents(): void {
    const scope = [...this.#runtimes].at(-1)?.scope;
    if (scope && !scope.lost.aborted) this.parts.agents.findSoon(scope.folder.host);
  }

  #announce(): void {
    this.parts.publish({ type: 'activity', activity: this.activity });
  }
}
