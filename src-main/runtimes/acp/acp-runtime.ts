import type * as acp from '@agentclientprotocol/sdk';
import { RemediableError } from '#contract/operation';
import type { ResolvedProfile } from '#contract/profile';
import type { SettingsFile } from '../../settings/settings-file';
import { chosenMcpServers } from '../../settings/settings-schema';
import type { AgentDirectory } from '../agent-directory';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type RuntimeOptions,
  type TurnControl,
  type Update,
} from '../runtime';
import { AgentEndedError } from './agent-process';
import type { LaunchedAgent } from './launched-agent';
import { mcpServersFor, promptBlocks } from './requests';
import { SessionOptions, type SessionState } from './session-options';
import { bannerOf, modeAnnouncedIn, translate, translateSubagent } from './updates';

/** A cancel that overtakes its prompt inside the agent is lost, so it is repeated. */
const cancelEveryMs = 200;

const earlyEndings: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'The reply reached the model’s length limit.',
  max_turn_requests: 'The agent reached its limit of steps for one turn.',
  refusal: 'The model declined to go on.',
};

export interface AcpParts {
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
  readonly #options: SessionOptions;
  readonly #launchedWith: string;
  #banner: string | undefined;

  constructor(
    private readonly agent: LaunchedAgent,
    private readonly context: RuntimeContext,
    private readonly parts: AcpParts,
  ) {
    this.#options = new SessionOptions(agent.definition.name);
    this.#launchedWith = this.#launchKey(context.profile);
    agent.listener = {
      ask: (...request) => context.port.ask(...request),
      onUpdate: (notification) => this.#onUpdate(notification),
    };
  }

  get acceptsImages(): boolean {
    return this.agent.capabilities.promptCapabilities?.image ?? false;
  }

  get isAlive(): boolean {
    return this.agent.process.isAlive;
  }

  async start(): Promise<void> {
    const { signal, profile, signInMethod } = this.context;
    signal.throwIfAborted();
    if (signInMethod) await this.agent.request('authenticate', { methodId: signInMethod });
    await this.#openSession();
    await this.#apply(profile);
  }

  async adopt({ profile, signInMethod }: RuntimeOptions): Promise<boolean> {
    if (signInMethod || this.#launchKey(profile) !== this.#launchedWith) return false;
    await this.#apply(profile);
    return true;
  }

  async run(prompt: Prompt, turn: TurnControl): Promise<Outcome> {
    const sessionId = this.agentSessionId;
    let repeating: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      // If this cannot be sent, the prompt fails too, and reports why.
      this.agent.process.connection.agent
        .notify('session/cancel', { sessionId })
        .catch(() => undefined);
      repeating = setTimeout(cancel, cancelEveryMs);
    };
    turn.signal.addEventListener('abort', cancel);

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
      clearTimeout(repeating);
      turn.signal.removeEventListener('abort', cancel);
    }
  }

  close(): void {
    this.agent.process.close();
  }

  /** Resume, else load, else a new session. */
  async #openSession(): Promise<void> {
    const { resume, scope, profile } = this.context;
    const { capabilities } = this.agent;
    const servers = chosenMcpServers(this.parts.settings.current, profile);
    const mcpServers = mcpServersFor(servers, this.agent.definition.name, capabilities);
    const opening = { cwd: scope.folder.cwd, mcpServers };

    const waysBack = [
      ...(capabilities.sessionCapabilities?.resume ? ['session/resume'] : []),
      ...(capabilities.loadSession ? ['session/load'] : []),
    ];
    for (const method of waysBack) {
      if (!resume) break;
      try {
        const state = await this.agent.request<SessionState | null>(method, {
          ...opening,
          sessionId: resume,
        });
        return this.#opened(resume, state ?? {}, false);
      } catch (error) {
        // Anything else means that the agent no longer has the session.
        if (error instanceof AgentEndedError || error instanceof RemediableError) throw error;
      }
    }
    const created = await this.agent.request<acp.NewSessionResponse>('session/new', opening);
    this.#banner = bannerOf(created);
    this.#opened(created.sessionId, created, true);
  }

  #opened(sessionId: string, state: SessionState, isNew: boolean): void {
    this.agentSessionId = sessionId;
    this.hasResumed = !isNew;
    this.#options.read(state);
    this.#rememberOffer(isNew);
  }

  async #apply(profile: ResolvedProfile): Promise<void> {
    try {
      await this.#options.apply(profile, (method, parameters) =>
        this.agent.request(method, { sessionId: this.agentSessionId, ...parameters }),
      );
    } finally {
      this.#rememberOffer(false);
    }
  }

  #rememberOffer(isNewSession: boolean): void {
    const { id } = this.agent.definition;
    this.parts.agents.remember(id, (known) => this.#options.offer(known, isNewSession));
  }

  /** What only a new process can change. */
  #launchKey(profile: ResolvedProfile): string {
    const { agents, settings } = this.parts;
    if (profile.agent !== this.agent.definition.id) return '';
    const { command, args, env } = agents.definition(profile.agent);
    return JSON.stringify([command, args, env, chosenMcpServers(settings.current, profile)]);
  }

  #onUpdate({ sessionId, update }: acp.SessionNotification): void {
    const { port } = this.context;
    if (this.agentSessionId && sessionId !== this.agentSessionId) {
      for (const translated of translateSubagent(sessionId, update)) port.emit(translated);
      return;
    }
    switch (update.sessionUpdate) {
      case 'available_commands_update': {
        const commands = update.availableCommands.map(({ name, description }) => ({
          id: name,
          name,
          description,
        }));
        return this.parts.agents.remember(this.agent.definition.id, (known) => ({
          ...known,
          commands,
        }));
      }
      case 'config_option_update':
        this.#options.read(update);
        return this.#rememberOffer(false);
      case 'current_mode_update':
        return this.#options.note('mode', update.currentModeId);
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
        // Until the session is open, this is the replay of a history that the journal has.
        if (!this.agentSessionId) return;
        for (const translated of translate(update)) this.#emit(translated);
    }
  }

  /** Some agents send their own remarks as if the model had said them. */
  #emit(update: Update): void {
    if (update.type === 'assistant') {
      if (update.text === this.#banner) return;
      const mode = modeAnnouncedIn(update.text);
      if (mode) return this.#options.note('mode', mode);
    }
    this.context.port.emit(update);
  }
}
