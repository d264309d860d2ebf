import type { PermissionMode, ResolvedProfile } from '#contract/profile';
import type { ToolCall } from '#contract/transcript';
import type * as acp from '@agentclientprotocol/sdk';
import type { Answer } from '#contract/session';
import type { SettingsFile } from '../../settings/settings-file';
import { chosenMcpServers } from '../../settings/settings-schema';
import type { AgentDirectory } from '../agent-directory';
import type { McpParts } from '../mcp/mcp-server';
import {
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type RuntimeOptions,
  type TurnControl,
  type Update,
  type PermissionRequest,
} from '../runtime';
import { AgentSettings } from './agent-settings';
import type { LaunchedAgent } from './launched-agent';
import { mcpServersFor } from './mcp-servers';
import { answerForAgent, withModeAnswers } from './mode-answers';
import { openSession } from './open-session';
import { StandingWarnings } from './standing-warnings';
import { AcpTurns } from './turns/acp-turns';
import { signalsIn } from './turns/signals';
import { modeAnnouncedIn, translate, translateSubagent } from './updates';

export interface AcpParts extends McpParts {
  readonly agents: AgentDirectory;
  readonly settings: SettingsFile;
  readonly timing: { readonly quietMs: number };
}

/** Agents report their commands some time after a session has opened, and some never do. */
const commandsPatienceMs = 3000;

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
  hasResumed = false;
  readonly #settings: AgentSettings;
  readonly #warnings = new StandingWarnings();
  /** This turn's answer to `/context`. See the quirk `repeatsContextReport`. */
  #contextReport: string | undefined;
  readonly #turns: AcpTurns;
  readonly #launchedWith: string;
  readonly #isOverruling: boolean;
  readonly #commands = Promise.withResolvers<void>();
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
    this.#turns = new AcpTurns(agent, context, parts.timing.quietMs);
    const helper = agent.definition.known?.helperCommand;
    if (helper) context.scope.roles.expectServer(helper);
    this.#launchedWith = this.#launchKey(profile);
    this.#isOverruling = this.#overrulesRules(profile.permissionMode);
    agent.listener = {
      ask: (request, withdrawn) =>
        this.#turns.whileAsking(() =>
          request.kind === 'permission'
            ? this.#askPermission(request, withdrawn)
            : port.ask(request, withdrawn),
        ),
      onSignal: (signal) => this.#turns.noteSignal(signal),
      drain: (sessionId) => this.#turns.steering.drain(sessionId),
      onUpdate: (notification) => this.#onUpdate(notification),
    };
  }

  get agentSessionId(): string {
    return this.#turns.sessionId;
  }

  get acceptsImages(): boolean {
    return this.agent.capabilities.promptCapabilities?.image ?? false;
  }

  get isAlive(): boolean {
    return this.agent.process.isAlive;
  }

  get commandsKnown(): Promise<void> {
    return this.#commands.promise;
  }

  get steering(): Runtime['steering'] {
    return this.agent.steering ? this.#turns.steering : undefined;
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
    setTimeout(this.#commands.resolve, commandsPatienceMs).unref();
    await this.#settings.apply(profile);
  }

  async adopt({ profile, signInMethod, startsAfresh }: RuntimeOptions): Promise<boolean> {
    if (signInMethod || startsAfresh || this.#launchKey(profile) !== this.#launchedWith) {
      return false;
    }
    await this.#settings.apply(profile);
    return true;
  }

  backgroundOutput(command: string): Promise<string | undefined> {
    return this.#turns.background.outputSoFar(command);
  }

  run(prompt: Prompt, turn: TurnControl): Promise<Outcome> {
    for (const text of this.#untold.splice(0)) {
      this.context.port.emit({ type: 'notice', severity: 'warning', text });
    }
    this.#warnings.beginTurn();
    this.#contextReport = undefined;
    return this.#turns.run(prompt, turn);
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
    return answerForAgent(request, await this.#turns.steering.whileAsking(request, asking), known);
  }

  /** Whether this mode must override the agent's own rules, which it reads only when a session opens. */
  #overrulesRules(mode: PermissionMode): boolean {
    return mode === 'read-only' && !!this.agent.definition.known?.modes?.canOverruleRules;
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
    this.#turns.sessionId = opened.sessionId;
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
    if (this.agentSessionId) this.#turns.noteUpdate(update);
    if (this.agentSessionId && sessionId !== this.agentSessionId) {
      for (const translated of translateSubagent(sessionId, update, quirks)) this.#emit(translated);
      return;
    }
    for (const signal of signalsIn(update._meta)) this.#turns.noteSignal(signal);
    switch (update.sessionUpdate) {
      case 'available_commands_update': {
        const commands = update.availableCommands.map(({ name, description }) => ({
          id: name,
          name,
          description,
        }));
        port.report({ commands });
        return this.#commands.resolve();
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
        // Updates that arrive while the session is opening replay its history, which the journal already has.
        if (!this.agentSessionId) return;
        for (const translated of translate(update, quirks)) this.#emit(translated);
    }
  }

  /** Passes an update on, except a repeated report, and a greeting, error or mode change sent as reply text. */
  #emit(update: Update): void {
    if (update.type === 'assistant') {
      if (update.text === this.#banner || update.text.trim() === this.#contextReport) return;
      if (this.agent.quirks.repeatsContextReport && update.text.startsWith('## Context Usage')) {
        this.#contextReport = update.text.trim();
      }
      const mode = this.agent.quirks.announcesModeInReply && modeAnnouncedIn(update.text);
      if (mode) return this.#settings.noteMode(mode);
      if (!this.#turns.acceptAsReply(update.text)) return;
    }
    const isWarning = update.type === 'notice' && update.severity === 'warning';
    if (isWarning && !this.#warnings.isNews(update.text)) return;
    if (update.type === 'tool') this.#expectProcessFor(update.patch);
    this.context.port.emit(update);
  }

  /** Tells the process scope to expect this call's command. Some agents give it only in the title. */
  #expectProcessFor({ input, title }: Partial<ToolCall>): void {
    for (const line of [input, title]) if (line) this.context.scope.roles.expectCommand(line);
  }
}
