import { addAbortListener, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Message } from '#contract/draft';
import type { Answer, QuestionAsk, SessionStatus } from '#contract/session';
import { emptyToolCall } from '#contract/transcript';
import { describeError } from '../database/storage-failure';
import {
  failureOf,
  type Outcome,
  type PermissionRequest,
  type RuntimeOptions,
  type TurnControl,
  type Update,
} from '../runtimes/runtime';
import { toolKey, type Entry } from '../transcript/projection';
import { TurnOutput } from '../transcript/turn-output';
import { admit } from './admission';
import { Asks } from './asks';
import { endingOf, type StopCause } from './ending';
import type { LiveRuntime, Recipient } from './live-runtime';
import { decidePermission } from './permission-policy';
import type { RuntimeSlot } from './runtime-slot';
import type { SessionParts } from './session-parts';
import { TurnRecord, type TurnHooks } from './turn-record';

export interface TurnRequest extends RuntimeOptions {
  readonly sessionId: string;
  readonly turnId: string;
  readonly message: Message;
  readonly hooks: TurnHooks;
}

/** Most agents settle within this, and then one look at the processes is enough. */
const headStartMs = 50;

/** One message's run, from starting a runtime to the turn's one ending. */
export class Turn implements Recipient {
  readonly asks = new Asks(() => this.#changed());
  readonly output: TurnOutput;
  readonly #record: TurnRecord;
  readonly #stopped = new AbortController();
  readonly #abandoned = new AbortController();
  readonly #woundDown = Promise.withResolvers<void>();
  #live: LiveRuntime | undefined;
  #stopCause: StopCause | null = null;
  #hasEnded = false;
  #ending: Promise<void> | undefined;

  constructor(
    private readonly parts: SessionParts,
    private readonly request: TurnRequest,
    private readonly slot: RuntimeSlot,
    private readonly onActivity: () => void,
  ) {
    const { sessionId, turnId, hooks } = request;
    this.#record = new TurnRecord(parts, sessionId, turnId, hooks);
    this.output = new TurnOutput(turnId, {
      commit: (entries) => parts.journal.append(sessionId, turnId, entries),
      tailsChanged: onActivity,
      failed: (error) => this.#cannotRecord(error),
    });
  }

  get id(): string {
    return this.request.turnId;
  }

  get isStopping(): boolean {
    return this.#stopCause !== null;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Settles when its processes are dealt with, which a full disk cannot hold up. */
  get woundDown(): Promise<void> {
    return this.#woundDown.promise;
  }

  /** Settles when the turn has wound down and its ending is stored. */
  async run(): Promise<void> {
    const work = this.#work().catch((error: unknown): Outcome => ({
      kind: 'error',
      ...failureOf(error),
    }));
    const outcome = await Promise.race([
      work,
      once(this.#stopped.signal, 'abort').then(() => null),
    ]);
    try {
      await (this.#stopCause ? this.#windDown(work) : this.#finish(outcome));
    } finally {
      this.#end(outcome);
      this.#woundDown.resolve();
      await this.#ending;
    }
  }

  stop(cause: StopCause = 'user'): void {
    if (this.#hasEnded || this.#stopCause) return;
    this.#stopCause = cause;
    this.asks.close();
    this.#stopped.abort();
    this.#changed();
  }

  /** A Stop that also gives up on an agent that is still starting. */
  abandon(): void {
    this.stop();
    this.#abandoned.abort();
  }

  hasTool(toolId: string): boolean {
    return this.output.hasTool(toolId);
  }

  emit(update: Update): void {
    if (update.type !== 'notice') this.#received();
    this.output.add(update);
  }

  async ask(
    request: PermissionRequest | QuestionAsk,
    withdrawn?: AbortSignal,
  ): Promise<Answer | null> {
    this.#received();
    if (request.kind === 'question') return this.asks.ask(request, withdrawn);
    if (!this.#live || this.#hasEnded || this.#stopCause) return null;

    const { toolId, patch } = request;
    this.output.add({ type: 'tool', toolId, opens: true, patch });
    this.output.flush();
    const known = this.parts.journal.item(this.request.sessionId, toolKey(this.id, toolId))?.body;
    const tool = { ...(known?.type === 'tool' ? known : emptyToolCall), ...patch };

    const { answer, decision } = await decidePermission(request, tool, {
      mode: this.request.profile.permissionMode,
      place: this.#live.scope.place,
      stopped: this.#stopped.signal,
      askUser: (ask) => this.asks.ask(ask, withdrawn),
    });
    if (decision && !this.#hasEnded) this.output.add({ type: 'tool', toolId, patch: { decision } });
    return answer;
  }

  async #work(): Promise<Outcome> {
    const { live, runtime, prompt, catchesUp } = await admit(this.parts, {
      ...this.request,
      slot: this.slot,
      turn: this,
      stopped: this.#stopped.signal,
      abandoned: this.#abandoned.signal,
    });

    // No await from here to the send, so a Stop comes either before both or after both.
    this.#stopped.signal.throwIfAborted();
    this.#record.dispatch(this.request.message, catchesUp);
    this.#live = live;
    live.dispatch(this);
    const onLoss = addAbortListener(live.scope.lost, () => this.stop('disconnected'));
    void this.woundDown.then(() => onLoss[Symbol.dispose]());
    this.#changed();
    const control: TurnControl = {
      signal: this.#stopped.signal,
      received: () => this.#received(),
      remember: (...records) => this.#remember(records),
      recall: () => this.parts.journal.contextEntries(this.request.sessionId),
    };
    return runtime
      .run(prompt, control)
      .catch((error: unknown) => ({ kind: 'died', ...failureOf(error) }));
  }

  async #finish(outcome: Outcome | null): Promise<void> {
    // Nothing else would end the tools of an agent that has died.
    if (outcome?.kind === 'died') await this.#reap();
    this.#end(outcome);
    if (outcome?.kind === 'died' || outcome?.kind === 'disconnected') await this.slot.evict();
  }

  async #windDown(work: Promise<Outcome>): Promise<void> {
    const watchdog = delay(this.parts.timing.watchdogMs, null, { ref: false });
    if (!this.#live) this.#end(null);

    const settled = await Promise.race([work, delay(headStartMs, null)]);
    const [outcome] = await Promise.all([
      Promise.race([work, watchdog]),
      settled ?? this.#reap(false),
    ]);
    // Until it settled, the agent could still start a tool.
    await this.#reap();
    this.#end(outcome);
    if (outcome) return;

    // When it is a candidate that hangs, the runtime that it was to replace stays.
    const isCandidateAtFault = this.slot.isReplacing;
    this.#abandoned.abort();
    await (isCandidateAtFault ? work : this.slot.evict());
    await this.#reap(false);
  }

  async #reap(reportSurvivors = true): Promise<void> {
    const warn = (text: string): void => {
      if (reportSurvivors) this.output.add({ type: 'notice', severity: 'warning', text });
    };
    try {
      const survivors = (await this.#live?.scope.reapTurn()) ?? [];
      for (const { pid, command } of survivors) {
        warn(`Process ${pid} could not be ended: ${command}`);
      }
    } catch (error) {
      warn(`The turn’s processes could not be checked. ${describeError(error)}`);
    }
  }

  #end(outcome: Outcome | null): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.asks.close();
    const ending = endingOf(this.#record.stage, outcome, this.#stopCause);
    this.#ending = this.#record.end(ending, this.output.close(this.#stopCause !== null));
    this.onActivity();
  }

  #received(): void {
    try {
      this.#record.receive();
    } catch (error) {
      this.#cannotRecord(error);
    }
  }

  #remember(records: readonly Entry[]): void {
    if (this.#hasEnded) throw new Error('The turn has ended.');
    this.output.flush();
    try {
      this.#record.remember(records);
    } catch (error) {
      this.#cannotRecord(error);
      throw error;
    }
  }

  /** An agent must not go on changing things with no record of it. */
  #cannotRecord(error: unknown): void {
    if (this.#hasEnded) this.parts.log('Could not store late output', error);
    this.stop({
      message: `The turn was stopped because it could not be saved. ${describeError(error)}`,
    });
  }

  #changed(): void {
    if (this.#hasEnded) return;
    this.parts.catalog.show(this.request.sessionId, { status: this.#status(), turnId: this.id });
    this.onActivity();
  }

  #status(): SessionStatus {
    if (this.#stopCause) return 'stopping';
    if (this.asks.waiting.length > 0) return 'waiting';
    return this.#live ? 'running' : 'starting';
  }
}
