import { builtinAgentId } from '#contract/profile';
import type { ProcessScope } from '../hosts/processes/process-scope';
import { typedKeyOf } from '../agents/agent-keys';
import type { AcpParts } from './acp/acp-runtime';
import type { LaunchedAgent } from './acp/launched-agent';
import type { BuiltinParts } from './builtin/builtin-runtime';
import type { Runtime, RuntimeContext } from './runtime';

const loadBuiltin = () => import('./builtin/builtin-runtime');
const loadLauncher = () => import('./acp/launched-agent');
const loadAcp = () => import('./acp/acp-runtime');

/** Starts the built-in agent or an external one. Their code is imported on demand, for a fast start-up. */
export class AgentStarter {
  constructor(private readonly parts: AcpParts & BuiltinParts) {}

  /** Imports an agent's code early. This blocks the main process, so call it before the user types. */
  async preload(agentId: string | null): Promise<void> {
    if (agentId !== builtinAgentId) return void (await Promise.all([loadLauncher(), loadAcp()]));
    const { dialectOf } = await import('./builtin/models/dialects');
    for (const provider of Object.values(this.parts.settings.current.providers)) {
      await dialectOf(provider).load();
      await new Promise(setImmediate);
    }
    // Node loads its HTTP client lazily, so using one of its classes preloads the client.
    new Headers();
    await loadBuiltin();
  }

  /** Starts an external agent's process without opening a session in it. */
  async launch(agentId: string, scope: ProcessScope, signal: AbortSignal): Promise<LaunchedAgent> {
    const { agents, providers, version } = this.parts;
    const launcher = await loadLauncher();
    const definition = agents.definition(agentId);
    const env = { ...typedKeyOf(providers.keys, definition), ...definition.env };
    const agent = await launcher.LaunchedAgent.launch(
      { ...definition, env },
      scope,
      version,
      signal,
    );
    agents.noteHandshake(definition, agent.handshakeName);
    return agent;
  }

  /** Starts the runtime that the profile names. `launched` is an agent process that was started early. */
  async start(context: RuntimeContext, launched?: Promise<LaunchedAgent>): Promise<Runtime> {
    const { profile, scope, signal } = context;
    const agentId = await this.parts.agents.choose(profile.agent, scope.folder.host);
    if (agentId === builtinAgentId) {
      return (await loadBuiltin()).startBuiltinRuntime(context, this.parts);
    }

    const [agent, { startAcpRuntime }] = await Promise.all([
      launched ?? this.launch(agentId, scope, signal),
      loadAcp(),
    ]);
    return startAcpRuntime(agent, context, this.parts);
  }
}
