// Runs one turn, from preparing its runtime to storing its ending. Only `SessionController` runs a turn.
//
// Invariant: a turn ends exactly once, and nothing is sent before it is recorded or after a Stop. If output
// cannot be stored, the turn is stopped, so that an agent never works without a record.
import assert from 'node:assert';
import { limitMessages } from '#contract/limits';
import type { PermissionMode } from '#contract/profile';
import type { Answer, QuestionAsk } from '#contract/session';
import { addAbortListener, once } from 'node:events';
import type { Durability } from '../../database/database';
import { describeError } from '../../database/storage-failure';
import {
  failureOf,
  type Outcome,
  type PermissionRequest,
  type PrivateRecord,
  type TurnControl,
  type Update,
} from '../../runtimes/runtime';
import type { JournalEntry } from '../../transcript/projection';
import { TurnOutput } from '../../transcript/turn-output';
import { Asks } from './asks';
import type { Recipient } from '../live-runtime';
import { TurnPermissions } from '../permissions/turn-permissions';
import type { RuntimeSlot } from '../runtime-slot';
import { Steers } from './steers';
import { asStopped } from './stopped-calls';
import { TurnRecord } from './turn-record';
import type { TurnParts, TurnRequest, Worker } from './turn-request';
import { TurnState, type StopCause } from './turn-state';
import type { TurnWatch } from './turn-watch';
import { finishTurn, stopTurn, type WindingTurn } from './wind-down';

export class Turn implements Recipient {
  readonly state = new TurnState();
  readonly asks = new Asks(() => this.#changed());
  readonly output: TurnOutput;
  readonly steers: Steers;
  readonly watch: TurnWatch;
  readonly #permissions: TurnPermissions;
  readonly #record: TurnRecord;
  readonly #working = Promise.withResolvers<Worker>();
  readonly #abandoned = new AbortController();
  readonly #woundDown = Promise.withResolvers<void>();
  #worker: Worker | undefined;
  #endingStored: Promise<void> | undefined;
  #isEndingDelayed = false;
  /** Set while a model request is being retried. */
  retry: string | null = null;

  constructor(
    private readonly parts: TurnParts,
    readonly request: TurnRequest,
    private readonly slot: RuntimeSlot,
    private readonly onActivity: () => void,
    backgroundCommands: () => Promise<string[]>,
  ) {
    this.#record = new TurnRecord(parts, request, this.state);
    this.watch = parts.checkpointer.watch({
      sessionId: request.sessionId,
      turnId: request.id,
      origin: request.origin,
      stopped: this.state.stopped,
      backgroundCommands,
      onChange: onActivity,
    });
    this.output = new TurnOutput(request.id, {
      commit: (entries) => this.#commit(entries),
      activityChanged: onActivity,
      failed: (error) => this.#cannotRecord(error),
    });
    this.#permissions = new TurnPermissions(parts, {
      ...request,
      asks: this.asks,
      stopped: this.state.stopped,
      watch: this.watch,
      setMode: (mode) => this.#setPermissionMode(mode),
      note: (update, durability) => this.#noteAtOnce(update, durability),
    });
    this.steers = new Steers(parts.database, {
      state: this.state,
      record: this.#record,
      worker: this.#working.promise,
      flush: () => this.output.flush(),
      changed: () => {
        this.onActivity();
        this.#worker?.runtime.steering?.wake();
      },
      cannotRecord: (error) => this.#cannotRecord(error),
    });
  }

  get id(): string {
    return this.request.id;
  }

  /** The runtime that does the turn's work. Undefined until the message has been sent. */
  get worker(): Worker | undefined {
    return this.#worker;
  }

  /** Resolves when the turn's processes are cleaned up, even if a full disk delays storing its ending. */
  get woundDown(): Promise<void> {
    return this.#woundDown.promise;
  }

  /** Resolves when the turn's processes are cleaned up and its ending is stored. */
  async run(): Promise<void> {
    assert(this.state.delivery === 'not-sent' && !this.state.hasEnded, 'A turn runs only once.');
    const { stopped } = this.state;
    const work = this.#work().catch((error: unknown): Outcome => ({
      kind: 'error',
      ...failureOf(error),
    }));
    const answer = await Promise.race([work, once(stopped, 'abort').then(() => null)]);

    const winding: WindingTurn = {
      work,
      scope: this.#worker?.live.scope,
      slot: this.slot,
      warn: (text) => this.output.add({ type: 'notice', severity: 'warning', text }),
      end: (last) => this.#end(last),
      abandon: () => this.#abandoned.abort(),
    };
    try {
      if (answer && !stopped.aborted) await finishTurn(winding, answer);
      else await stopTurn(winding, this.parts.timing.watchdogMs);
    } finally {
      this.#end(answer);
      this.#woundDown.resolve();
      // Postpone the closing checkpoint if the host is lost, since its processes may still be running. Do the
      // same if the database could not store the ending, since it could not store the file changes either.
      if (winding.scope?.lost.aborted || this.#isEndingDelayed) this.watch.leave();
      else this.watch.close();
      await this.#endingStored;
    }
  }

  stop(cause: StopCause = 'user'): void {
    if (!this.state.stop(cause)) return;
    this.asks.close();
    this.#changed();
  }

  /** Stops the turn, and also closes an agent that is still starting. */
  abandon(): void {
    this.stop();
    this.#abandoned.abort();
  }

  /** Applies the session's new permission mode to the waiting requests and to the runtime. */
  followPermissions(): void {
    this.#permissions.reconsider();
    this.#worker?.runtime.followPermissions?.(this.#permissions.mode).catch((error: unknown) => {
      const text = `The agent could not switch to the new permissions. ${describeError(error)}`;
      if (this.state.phase === 'working') this.emit({ type: 'notice', severity: 'warning', text });
    });
    this.onActivity();
  }

  hasTool(toolId: string): boolean {
    return this.output.hasTool(toolId);
  }

  emit(update: Update): void {
    // Neither a notice nor the end of a background command shows that the model has answered.
    const isBackground = update.type === 'task' && update.patch.kind === 'background';
    if (update.type !== 'notice' && !isBackground) this.#noteOutput();
    if (!this.state.hasEnded) this.watch.noteUpdate(update);
    this.output.add(this.state.phase === 'stopping' ? asStopped(update) : update);
    // The notice may mean that the agent no longer follows the Permissions picker, so refresh the picker.
    if (update.type === 'notice') this.onActivity();
  }

  async ask(
    request: PermissionRequest | QuestionAsk,
    withdrawn?: AbortSignal,
  ): Promise<Answer | null> {
    this.#noteOutput();
    if (request.kind === 'question') return this.asks.ask(request, withdrawn);
    if (!this.#worker || this.state.phase !== 'working') return null;
    return this.#permissions.decide(request, this.#worker.live.scope.folder, withdrawn);
  }

  async #work(): Promise<Outcome> {
    const { sessionId, origin } = this.request;
    const { stopped } = this.state;
    const permissionMode = this.#permissions.mode;
    const worker = await this.request.prepare({
      recipient: this,
      slot: this.slot,
      watch: this.watch,
      permissionMode,
      stopped,
      abandoned: this.#abandoned.signal,
    });
    const { live } = worker;

    // Do not await between here and `worker.run`: a Stop must not fall between recording and sending.
    stopped.throwIfAborted();
    this.#record.open(worker.agentId);
    this.#worker = worker;
    this.#working.resolve(worker);
    this.watch.noteDispatched();
    live.dispatch(this);
    const onLoss = addAbortListener(live.scope.lost, () => this.stop('disconnected'));
    void this.woundDown.then(() => onLoss[Symbol.dispose]());
    this.#changed();
    const control: TurnControl = {
      origin,
      signal: stopped,
      received: () => this.#received(),
      expectOtherOutput: () => (this.state.hasOtherOutput = true),
      retrying: (text) => this.#noteOutput(text),
      remember: (...records) => this.#remember(records),
      recall: (types) => this.parts.journal.recall(sessionId, types),
      takeSteer: () => this.steers.take(),
    };
    if (this.#permissions.mode !== permissionMode) this.followPermissions();
    return worker.run(control).catch((error: unknown) => ({ kind: 'died', ...failureOf(error) }));
  }

  #setPermissionMode(mode: PermissionMode): void {
    const { database, catalog } = this.parts;
    try {
      database.transaction('synced', () => catalog.setPermissionMode(this.request.sessionId, mode));
      this.followPermissions();
    } catch (error) {
      this.#cannotRecord(error);
    }
  }

  #noteAtOnce(update: Update, durability: Durability): void {
    if (this.state.hasEnded) return;
    this.output.add(update);
    try {
      this.parts.database.transaction(durability, () => this.output.flush());
    } catch (error) {
      this.#cannotRecord(error);
    }
  }

  #commit(entries: readonly JournalEntry[]): void {
    if (!this.#record.isFull) this.#record.append(entries);
    if (this.#record.isFull) this.stop({ message: limitMessages.turn });
  }

  #end(answer: Outcome | null): void {
    const ending = this.state.end(answer);
    if (!ending) return;
    if (!this.#worker) this.request.neverBegan?.();
    this.asks.close();
    this.watch.noteEnded();
    const output = this.output.close(this.state.stopped.aborted);
    this.#endingStored = this.#record.end(ending, output, (error) => {
      this.#isEndingDelayed = true;
      this.parts.log('Could not store the end of a turn', error);
      this.#showStatus();
    });
    this.onActivity();
  }

  /** A retry is a receipt too, because an agent asks its model only once it has the message. */
  #noteOutput(retry: string | null = null): void {
    if (!this.state.hasOtherOutput) this.#received();
    if (retry === this.retry) return;
    this.retry = retry;
    this.onActivity();
  }

  #received(): void {
    try {
      this.#record.receive();
    } catch (error) {
      this.#cannotRecord(error);
    }
  }

  #remember(records: readonly PrivateRecord[]): void {
    if (this.state.hasEnded) throw new Error('The turn has ended.');
    this.output.flush();
    try {
      this.#record.remember(records);
    } catch (error) {
      this.#cannotRecord(error);
      throw error;
    }
  }

  /** Stops the turn after a failed write, because an agent must not keep changing files with no record. */
  #cannotRecord(error: unknown): void {
    if (this.state.hasEnded) this.parts.log('Could not store late output', error);
    this.stop({
      message: `The turn was stopped because it could not be saved. ${describeError(error)}`,
    });
  }

  #changed(): void {
    if (this.state.hasEnded) return;
    this.#showStatus();
    this.onActivity();
  }

  #showStatus(): void {
    this.parts.catalog.showLive(this.request.sessionId, {
      status: this.state.status(this.asks.waiting.length > 0),
      turnId: this.state.hasEnded ? null : this.id,
    });
  }
}
