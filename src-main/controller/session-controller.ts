import type { Publish } from '#contract/events';
import type { Activity, BackgroundProcess } from '#contract/session';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import type { AgentDirectory } from '../runtimes/agent-directory';
import { commandLineOf } from '../runtimes/turn-origin';
import type { Catalog } from '../sessions/catalog';
import { BackgroundWork } from './background-work';
import { RuntimeSlot, type Acquisition, type Candidate } from './runtime-slot';
import type { RuntimeSource } from './runtime-source';
import type { Timing } from './timing';
import type { Turn } from './turn/turn';
import type { TurnRequest } from './turn/turn-request';

export interface ControllerParts {
  readonly runtimes: RuntimeSource;
  readonly createTurn: (
    request: TurnRequest,
    slot: RuntimeSlot,
    onActivity: () => void,
    backgroundCommands: () => Promise<string[]>,
  ) => Turn;
  readonly agents: Pick<AgentDirectory, 'findSoon'>;
  readonly catalog: Catalog;
  readonly database: Database;
  readonly publish: Publish;
  readonly timing: Timing;
  readonly log: Log;
}

/** Owns one live session's runtimes and processes, and runs one turn at a time. */
export class SessionController {
  readonly #agent: RuntimeSlot;
  readonly #shell: RuntimeSlot;
  readonly #background: BackgroundWork;
  #running: Turn | undefined;
  #free: Promise<void> = Promise.resolve();
  lastActive = performance.now();

  constructor(
    private readonly parts: ControllerParts,
    readonly sessionId: string,
    private readonly onQuiet: () => void,
  ) {
    const onBackgroundChange = (): void => {
      // Every window gets the session record, so the commands' output is left out of it.
      const listed = this.#background.listed.map((one) => ({ ...one, output: undefined }));
      parts.catalog.showBackground(sessionId, listed);
      this.#announce();
      // Restart the idle timer, because the end of a background command may be about to wake the agent.
      this.lastActive = performance.now();
      if (this.isIdle) onQuiet();
    };
    this.#background = new BackgroundWork(() => !!this.turn, onBackgroundChange, parts.log);

    const create = (wanted: Acquisition): Candidate => {
      const candidate = parts.runtimes.candidate(sessionId, wanted);
      this.#background.add(candidate.live);
      return candidate;
    };
    this.#agent = new RuntimeSlot(create);
    this.#shell = new RuntimeSlot(create);
  }

  /** True while a turn is running, and while a turn that has ended is still cleaning up. */
  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  get turn(): Turn | undefined {
    return this.#running?.state.hasEnded === false ? this.#running : undefined;
  }

  /** True if closing the session would end neither a turn nor any background work. */
  get isIdle(): boolean {
    return !this.isBusy && this.#background.isKnownToBeEmpty;
  }

  get isWarm(): boolean {
    return this.#agent.isWarm;
  }

  get activity(): Activity {
    const { runtime, agentId } = this.turn?.worker ?? {};
    return {
      sessionId: this.sessionId,
      asks: this.turn?.asks.waiting ?? [],
      tails: this.turn?.output.tails ?? {},
      plan: this.turn?.output.plan ?? [],
      processes: this.#background.listed,
      steerableAgent: (runtime?.steering && agentId) ?? null,
      steering: this.turn?.steers.waitingIds ?? [],
      arePermissionsPending: runtime?.arePermissionsPending ?? false,
      waitingFor: this.turn?.watch.waitingFor ?? null,
      retry: this.turn?.retry ?? null,
      stamp: this.parts.database.stamp(),
    };
  }

  get free(): Promise<void> {
    return this.#free;
  }

  run(request: TurnRequest): Promise<void> {
    if (this.#running) throw new Error('The session is already running a turn.');
    return (this.#free = this.#run(request));
  }

  /** Ends the agent's process, so that the next turn starts from the stored continuity record. */
  dropAgent(): Promise<void> {
    return this.#agent.evict();
  }

  /** The processes that the session's tools are running, during a turn too. */
  tools(): Promise<BackgroundProcess[]> {
    return this.#background.running();
  }

  /** Updates `activity.processes`, which may otherwise list a process that ended a moment ago. */
  async refreshProcesses(): Promise<void> {
    if (!this.#background.isKnownToBeEmpty) await this.#background.refresh();
  }

  stopProcess(processId: string): Promise<void> {
    return this.#background.stop(processId);
  }

  /** Stops the turn and ends every process of the session. */
  async close(): Promise<void> {
    this.#running?.abandon();
    await this.#running?.woundDown;
    await this.#background.close();
    this.parts.catalog.showBackground(this.sessionId, []);
    this.#announce();
  }

  async #run(request: TurnRequest): Promise<void> {
    const slot = commandLineOf(request.origin) === null ? this.#agent : this.#shell;
    this.#running = this.parts.createTurn(
      request,
      slot,
      () => this.#announce(),
      async () => (await this.tools()).map(({ command }) => command),
    );
    try {
      await this.#running.run();
    } catch (error) {
      this.parts.log('A turn did not wind down cleanly', error);
    }
    // The shell command may have installed an agent.
    const host = slot === this.#shell && slot.reachableHost;
    if (host) this.parts.agents.findSoon(host);
    await this.#background.refresh();
    this.#running = undefined;
    this.lastActive = performance.now();
    this.onQuiet();
  }

  #announce(): void {
    this.parts.publish({ type: 'activity', activity: this.activity });
  }
}
