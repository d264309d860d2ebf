import type { PermissionMode, ResolvedProfile } from '#contract/profile';
import { isOpen, type ToolCall } from '#contract/transcript';
import type * as acp from '@agentclientprotocol/sdk';
import { addAbortListener } from 'node:events';
import type { Answer } from '#contract/session';
import type { SettingsFile } from '../../settings/settings-file';
import { chosenMcpServers } from '../../settings/settings-schema';
import type { AgentDirectory } from '../agent-directory';
import type { McpParts } from '../mcp/mcp-server';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type RuntimeOptions,
  type TurnControl,
  type Update,
  type PermissionRequest,
} from '../runtime';
import { AgentEndedError } from './agent-process';
import { AgentSettings } from './agent-settings';
import { Cancellation } from './turns/cancellation';
import { IdleGuard } from './idle-guard';
import type { LaunchedAgent } from './launched-agent';
import { mcpServersFor } from './mcp-servers';
import { answerForAgent, withModeAnswers } from './mode-answers';
import { openSession } from './open-session';
import { promptBlocks } from './requests';
import { AcpSteering } from './turns/steering';
import { AcpSubagents } from './turns/subagents';
import { modeAnnouncedIn, translate, translateSubagent } from './updates';

const newWork = ['agent_message_chunk', 'agent_thought_chunk', 'tool_call'];

const earlyEndings: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'The reply reached the model’s length limit.',
  max_turn_requests: 'The agent reached its limit of steps for one turn.',
  refusal: 'The model declined to go on.',
};

export interface AcpParts extends McpParts {
  readonly agents: AgentDirectory;
  readonly settings: SettingsFile;
}

export async function startAcpRuntime(
  agent: LaunchedAgent,
  context: RuntimeContext,
  parts: AcpParts,
): Promise<Runtime> {
  const runtime = new AcpRuntime(agent, context, parts);
  await runtime.start();
  return runtime;
}

class AcpRuntime implements Runtime {
  agentSessionId = '';
  hasResumed = false;
  readonly subagents = new AcpSubagents(
    (sessionId) => this.agent.process.cancel(sessionId),
    () => this.context.port.subagentsChanged(),
  );
  #cancellation: Cancellation | undefined;
  readonly #idleGuard: IdleGuard;
  readonly #settings: AgentSettings;
  readonly #steering: AcpSteering;
  readonly #launchedWith: string;
  readonly #isOverruling: boolean;
  #banner: string | undefined;
  /** Warnings about MCP servers that were left out, kept until there is a turn to show them in. */
  #untold: string[] = [];

  constructor(
    private readonly agent: LaunchedAgent,
    private readonly context: RuntimeContext,
    private readonly parts: AcpParts,
  ) {
    const { port, profile } = context;
    this.#settings = new AgentSettings({ agent, agents: parts.agents, port }, profile);
    this.#idleGuard = new IdleGuard(() => agent.process.cancel(this.agentSessionId), port);
    this.#steering = new AcpSteering(agent);
    this.#launchedWith = this.#launchKey(profile);
    this.#isOverruling = this.#overrulesRules(profile.permissionMode);
    agent.listener = {
      ask: (request, withdrawn) =>
        request.kind === 'permission'
          ? this.#askPermission(request, withdrawn)
          : port.ask(request, withdrawn),
      drain: (sessionId) => this.#steering.drain(sessionId),
      onUpdate: (notification) => this.#onUpdate(notification),
    };
  }

  get acceptsImages(): boolean {
    return this.agent.capabilities.promptCapabilities?.image ?? false;
  }

  get isAlive(): boolean {
    return this.agent.process.isAlive;
  }

  get steering(): Runtime['steering'] {
    return this.agent.steering ? this.#steering : undefined;
  }

  get arePermissionsPending(): boolean {
    const needsNewProcess =
      this.#overrulesRules(this.#settings.permissionMode) && !this.#isOverruling;
    return needsNewProcess || this.#settings.isModePending;
  }

  followPermissions(mode: PermissionMode): Promise<void> {
    return this.#settings.followPermissions(mode);
  }

  async start(): Promise<void> {
    const { signal, profile, signInMethod } = this.context;
    signal.throwIfAborted();
    if (signInMethod) await this.agent.request('authenticate', { methodId: signInMethod });
    await this.#openSession();
    await this.#settings.apply(profile);
  }

  async adopt({ profile, signInMethod, startsAfresh }: RuntimeOptions): Promise<boolean> {
    if (signInMethod || startsAfresh || this.#launchKey(profile) !== this.#launchedWith) {
      return false;
    }
    await this.#settings.apply(profile);
    return true;
  }

  async run(prompt: Prompt, turn: TurnControl): Promise<Outcome> {
    const sessionId = this.agentSessionId;
    for (const text of this.#untold.splice(0)) {
      this.context.port.emit({ type: 'notice', severity: 'warning', text });
    }
    this.#liftStop();
    this.#steering.begin(sessionId, turn);
    const onStop = addAbortListener(turn.signal, () => {
      this.#cancellation = new Cancellation(sessionId, this.subagents, this.agent.process);
    });

    try {
      const response = await this.agent.request<acp.PromptResponse | null>('session/prompt', {
        sessionId,
        prompt: promptBlocks(prompt),
      });
      turn.received();
      const text = response && earlyEndings[response.stopReason];
      if (text) this.context.port.emit({ type: 'notice', severity: 'warning', text });
      return { kind: 'completed' };
    } catch (error) {
      if (!(error instanceof AgentEndedError)) return { kind: 'error', ...failureOf(error) };
      return { kind: error.disconnected ? 'disconnected' : 'died', message: error.message };
    } finally {
      onStop[Symbol.dispose]();
      await Promise.all([this.#steering.end(), this.#cancellation?.settle()]);
      if (!turn.signal.aborted) this.#idleGuard.watch();
    }
  }

  close(): void {
    this.agent.process.close();
  }

  async #askPermission(
    request: PermissionRequest,
    withdrawn?: AbortSignal,
  ): Promise<Answer | null> {
    this.#expectProcessFor(request.patch);
    const { known } = this.agent.definition;
    const asking = this.context.port.ask(withModeAnswers(request, known), withdrawn);
    return answerForAgent(request, await this.#steering.whileAsking(request, asking), known);
  }

  /** Whether this mode must override the agent's own rules, which it reads only when a session opens. */
  #overrulesRules(mode: PermissionMode): boolean {
    return mode === 'read-only' && !!this.agent.definition.known?.modes?.canOverruleRules;
  }

  #liftStop(): void {
    this.#cancellation?.lift();
    this.#cancellation = undefined;
    this.#idleGuard.lift();
  }

  async #openSession(): Promise<void> {
    const { scope, profile } = this.context;
    const servers = chosenMcpServers(this.parts.settings.current, profile);
    const { mcpServers, problems } = await mcpServersFor(this.parts, servers, this.agent, scope);
    this.#untold = problems;

    const opened = await openSession(
      this.agent,
      { cwd: scope.folder.cwd, mcpServers },
      this.context,
      this.#isOverruling,
    );
    this.agentSessionId = opened.sessionId;
    this.hasResumed = opened.hasResumed;
    this.#banner = opened.banner;
    this.#settings.open(opened);
  }

  /** A key made of the settings that can be changed only by restarting the agent. */
  #launchKey(profile: ResolvedProfile): string {
    const { agents, settings } = this.parts;
    if (profile.agent !== this.agent.definition.id) return '';
    const { command, args, env } = agents.definition(profile.agent);
    const servers = chosenMcpServers(settings.current, profile);
    return JSON.stringify([
      command,
      args,
      env,
      servers,
      this.#overrulesRules(profile.permissionMode),
    ]);
  }

  #onUpdate({ sessionId, update }: acp.SessionNotification): void {
    const { port } = this.context;
    const { quirks } = this.agent;
    if (this.agentSessionId && update.sessionUpdate === 'subagent_update') {
      this.subagents.note(update);
    }
    if (this.agentSessionId && sessionId !== this.agentSessionId) {
      for (const translated of translateSubagent(sessionId, update, quirks)) this.#emit(translated);
      return;
    }
    switch (update.sessionUpdate) {
      case 'available_commands_update': {
        const commands = update.availableCommands.map(({ name, description }) => ({
          id: name,
          name,
          description,
        }));
        return port.report({ commands });
      }
      case 'config_option_update':
        return this.#settings.read(update);
      case 'current_mode_update':
        return this.#settings.noteMode(update.currentModeId);
      case 'session_info_update':
        if (update.title) port.report({ title: update.title });
        return;
      case 'usage_update': {
        const cost = update.cost
          ? { amount: update.cost.amount, currency: update.cost.currency }
          : null;
        return port.report({ usage: { used: update.used, size: update.size, cost } });
      }
      default:
        if (newWork.includes(update.sessionUpdate)) {
          this.#cancellation?.noteNewWork();
          this.#steering.noteNewWork();
        }
        if (update.sessionUpdate === 'tool_call' && isOpen(update.status ?? 'pending')) {
          this.#idleGuard.noteToolCall();
        }
        // Updates that arrive while the session is opening replay its history, which the journal already has.
        if (!this.agentSessionId) return;
        for (const translated of translate(update, quirks)) this.#emit(translated);
    }
  }

  /** Passes an update on, except a greeting or a mode change that the agent sent as reply text. */
  #emit(update: Update): void {
    if (update.type === 'assistant') {
      if (update.text === this.#banner) return;
      const mode = this.agent.quirks.announcesModeInReply && modeAnnouncedIn(update.text);
      if (mode) return this.#settings.noteMode(mode);
    }
    if (update.type === 'tool') this.#expectProcessFor(update.patch);
    this.context.port.emit(update);
  }

  /** Tells the process scope to expect this call's command. Some agents give it only in the title. */
  #expectProcessFor({ input, title }: Partial<ToolCall>): void {
    for (const line of [input, title]) if (line) this.context.scope.roles.expectCommand(line);
  }
}
