// Runs an ACP agent's turns: those that a prompt begins, and those that the agent begins by itself.
//
// Invariant: while the agent or one of its subagents works, either a turn is open, or the controller has
// been told of a wake-up, or the agent is being cancelled.
import { addAbortListener } from 'node:events';
import type * as acp from '@agentclientprotocol/sdk';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type RuntimeContext,
  type TurnControl,
} from '../../runtime';
import { AgentEndedError } from '../agent-process';
import type { LaunchedAgent } from '../launched-agent';
import { promptBlocks } from '../requests';
import { AgentActivity } from './agent-activity';
import { BackgroundCommands } from './background-commands';
import { Cancellation } from './cancellation';
import { ModelFailures } from './model-failures';
import { signalsInPiReply, type Signal } from './signals';
import { AcpSteering } from './steering';
import { Subagents } from './subagents';

/** Codex is idle for a moment between the steps of a goal (codex-acp 2.14). A pause this short is not the end. */
const goalPauseMs = 1000;

const earlyEndings: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'The reply reached the model’s length limit.',
  max_turn_requests: 'The agent reached its limit of steps for one turn.',
  refusal: 'The model declined to go on.',
};

type Phase =
  /** No prompt has been sent yet. The agent may still be replaying its history. */
  | { readonly name: 'new' | 'idle' | 'waking' }
  | { readonly name: 'running'; readonly control: TurnControl; outcome: Outcome };

export class AcpTurns {
  sessionId = '';
  readonly steering: AcpSteering;
  readonly background: BackgroundCommands;
  readonly #failures: ModelFailures;
  readonly #activity: AgentActivity;
  readonly #subagents = new Subagents(() => this.#activity.changes.emit('change'));
  #phase: Phase = { name: 'new' };
  #cancellation: Cancellation | undefined;
  /** A background command has ended while no turn ran, so the agent is about to wake up. */
  #wakeUpCause: string | undefined;
  #endsWithReply = false;

  constructor(
    private readonly agent: LaunchedAgent,
    private readonly context: RuntimeContext,
    quietMs: number,
  ) {
    const { host } = context.scope.folder;
    this.#activity = new AgentActivity(quietMs);
    this.background = new BackgroundCommands(host.disk);
    this.#failures = new ModelFailures(agent.definition.name, host.isLocal);
    this.steering = new AcpSteering(agent, (steer) => {
      const { working, isAnyStarting } = this.#subagents;
      const onlySubagentsWork =
        !this.#activity.hasOpenPrompt && (working.length > 0 || isAnyStarting);
      if (onlySubagentsWork) void this.#prompt(steer.prompt, () => steer.received());
      return onlySubagentsWork;
    });
  }

  run(prompt: Prompt, control: TurnControl): Promise<Outcome> {
    if (this.#isWorking || this.#wakeUpCause) control.expectOtherOutput();
    this.#cancellation?.lift();
    this.#cancellation = undefined;
    this.#failures.clear();
    this.#begin(control);
    void this.#prompt(prompt, () => control.received());
    return this.#untilIdle(control, /^\/goal\b/.test(prompt.text));
  }

  noteSignal(signal: Signal): void {
    const control = this.#phase.name === 'running' ? this.#phase.control : undefined;
    switch (signal.kind) {
      case 'state':
        this.#activity.report(signal.isWorking);
        if (!signal.isWorking) return;
        this.#failures.clear();
        return this.#noteWork();
      case 'failure':
        return this.#failures.note(signal.text);
      case 'retry':
        return control?.retrying(signal.text);
      case 'plan-usage':
        this.#failures.usage = signal;
        return this.context.port.report({ planUsage: signal.windows });
      case 'background-ended': {
        const ended = this.background.noteEnd(signal);
        if (!ended || this.#cancellation) return;
        // The agent reacts to this before it reads a prompt that is still on its way.
        if (control) control.expectOtherOutput();
        else this.#wakeUpCause = ended.description;
        void ended.row.then((row) => this.context.port.emit(row));
      }
    }
  }

  /** Call it before the update is passed on, so that a wake-up is reported ahead of its first output. */
  noteUpdate(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'subagent_update':
        return this.#noteSubagent(update);
      case 'tool_call':
        this.#noteCall(update.toolCallId);
        this.steering.noteNewWork();
        return this.#noteCallUpdate(update);
      case 'tool_call_update':
        return this.#noteCallUpdate(update);
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        this.#cancellation?.noteWork();
        this.steering.noteNewWork();
        return this.#activity.noteOutput();
      default:
    }
  }

  /** Returns false if this text is really an error or a retry, which some agents send as part of a reply. */
  acceptAsReply(text: string): boolean {
    if (this.#failures.takeAsErrorText(text)) return false;
    const signals = this.agent.quirks.hidesErrors && signalsInPiReply(text);
    if (!signals) return (this.#endsWithReply = true);
    for (const signal of signals) this.noteSignal(signal);
    return false;
  }

  /** A request to the user counts as an open call until it is answered. */
  async whileAsking<Value>(ask: () => Promise<Value>): Promise<Value> {
    this.#noteCall(ask);
    return ask().finally(() => this.#activity.noteCall(ask, 'completed'));
  }

  get #isWorking(): boolean {
    return this.#activity.isWorking || this.#subagents.working.length > 0;
  }

  #noteSubagent({ sessionId: id, state: reported, capabilities }: acp.SubagentUpdate): void {
    const impliesRunning = this.agent.quirks.omitsSubagentStart && capabilities?.cancel;
    const state = reported?.state ?? (impliesRunning ? 'running' : undefined);
    if (!state) return this.#subagents.noteAnnounced(id, this.#phase.name === 'running');
    const isWorking = ['running', 'requires_action'].includes(state);
    this.#subagents.noteState(id, isWorking ? 'working' : 'idle');
    if (isWorking && !this.#cancellation) this.#noteWork();
  }

  #noteCall(call: unknown): void {
    this.#endsWithReply = false;
    if (this.#phase.name === 'idle' && !this.#cancellation) this.#activity.startInferring();
    this.#activity.noteCall(call, 'pending');
    this.#noteWork();
  }

  #noteCallUpdate(update: acp.ToolCallUpdate): void {
    this.background.noteCall(update);
    if (update.status) this.#activity.noteCall(update.toolCallId, update.status);
    else this.#activity.noteOutput();
  }

  #noteWork(): void {
    if (this.#cancellation) return this.#cancellation.noteWork();
    if (this.#phase.name !== 'idle') return;
    this.#phase = { name: 'waking' };
    const { pursuesGoals } = this.agent.quirks;
    this.context.port.woke({
      cause: this.#wakeUpCause ?? (pursuesGoals ? 'It is working towards its goal.' : ''),
      run: (control) => {
        this.#begin(control);
        control.received();
        return this.#untilIdle(control, true);
      },
      cancel: () => {
        this.#phase = { name: 'idle' };
        this.#cancel();
      },
    });
  }

  #begin(control: TurnControl): void {
    this.#phase = { name: 'running', control, outcome: { kind: 'completed' } };
    this.#wakeUpCause = undefined;
    this.#endsWithReply = false;
    this.steering.begin(this.sessionId, control);
  }

  /** Never rejects: a failure becomes the outcome of the running turn. */
  #prompt(prompt: Prompt, received: () => void): Promise<void> {
    const turn = this.#phase;
    const send = async (): Promise<Outcome> => {
      const response = await this.agent.request<acp.PromptResponse | null>('session/prompt', {
        sessionId: this.sessionId,
        prompt: promptBlocks(prompt),
      });
      received();
      const message = (response && earlyEndings[response.stopReason]) ?? this.#hiddenError(prompt);
      return message ? { kind: 'error', message } : { kind: 'completed' };
    };
    const sending = send()
      .catch((error: unknown) => this.#outcomeOf(error, received))
      .then((outcome) => {
        if (turn.name === 'running') turn.outcome = outcome;
      });
    return this.#activity.whilePrompting(sending);
  }

  #hiddenError({ text }: Prompt): string | undefined {
    if (!this.agent.quirks.hidesErrors || this.#endsWithReply || text.startsWith('/')) {
      return undefined;
    }
    return `${this.agent.definition.name} ended its turn without a reply, as it does when a request to its model fails.`;
  }

  #outcomeOf(error: unknown, received: () => void): Outcome {
    if (error instanceof AgentEndedError) {
      return { kind: error.disconnected ? 'disconnected' : 'died', message: error.message };
    }
    const modelFailure = this.#failures.find(error);
    // The agent keeps a message that its model refused, so the message must never be sent again.
    if (modelFailure) received();
    return { kind: 'error', ...(modelFailure ?? failureOf(error)) };
  }

  async #untilIdle(control: TurnControl, mayBeGoal: boolean): Promise<Outcome> {
    const { process, quirks } = this.agent;
    const ended = process.connection.signal;
    const onStop = addAbortListener(control.signal, () => {
      this.#cancel();
      this.#activity.changes.emit('change');
    });
    const isBusy = (): boolean =>
      this.#isWorking || (this.#subagents.isAnyStarting && !control.signal.aborted);
    do {
      while (this.#activity.hasOpenPrompt || (isBusy() && process.isAlive)) {
        await this.#activity.nextChange(process.isAlive ? ended : new AbortController().signal);
      }
      if (!mayBeGoal || !quirks.pursuesGoals) break;
      const pause = AbortSignal.any([AbortSignal.timeout(goalPauseMs), control.signal, ended]);
      while (!this.#isWorking && !pause.aborted) await this.#activity.nextChange(pause);
    } while (this.#isWorking && process.isAlive);

    onStop[Symbol.dispose]();
    const outcome = this.#phase.name === 'running' ? this.#phase.outcome : undefined;
    const hasDiedWorking = this.#isWorking;
    const modelFailure = this.#failures.find();
    this.#phase = { name: 'idle' };
    await this.steering.end();

    if (outcome && outcome.kind !== 'completed') return outcome;
    if (hasDiedWorking) return this.#outcomeOf(await process.endedError(), () => undefined);
    return modelFailure ? { kind: 'error', ...modelFailure } : { kind: 'completed' };
  }

  #cancel(): void {
    const { process, quirks } = this.agent;
    this.#wakeUpCause = undefined;
    this.#cancellation ??= new Cancellation(
      this.sessionId,
      this.#activity,
      this.#subagents,
      process,
    );
    if (!quirks.pursuesGoals) return;
    // Codex answers with an error if the session has no goal, and then there is nothing to pause.
    this.agent
      .request('_session/goal', { sessionId: this.sessionId, action: 'pause' })
      .catch(() => undefined);
  }
}
