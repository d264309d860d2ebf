import { builtinAgentId } from '#contract/profile';
import type { BlobStore } from '../attachments/blob-store';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { Providers } from '../settings/providers';
import type { SettingsFile } from '../settings/settings-file';
import type { LaunchedAgent } from './acp/launched-agent';
import type { AgentDirectory } from './agent-directory';
import type { StartRuntime } from './runtime';

export interface AgentParts {
  readonly agents: AgentDirectory;
  readonly settings: SettingsFile;
  readonly providers: Providers;
  readonly blobs: BlobStore;
  readonly version: string;
}

const loadBuiltin = () => import('./builtin/builtin-runtime');
const loadLauncher = () => import('./acp/launched-agent');
const loadAcp = () => import('./acp/acp-runtime');

/** Loads an agent's code ahead of a message. It stalls the process, so do it before typing begins. */
export async function preloadAgent(
  { settings }: Pick<AgentParts, 'settings'>,
  agentId: string | null,
): Promise<void> {
  if (agentId !== builtinAgentId) return void (await Promise.all([loadLauncher(), loadAcp()]));
  const { preloadClient } = await import('./builtin/model');
  for (const { api } of Object.values(settings.current.providers)) await preloadClient(api);
  await loadBuiltin();
}

export async function launchAgent(
  { agents, version }: Pick<AgentParts, 'agents' | 'version'>,
  agentId: string,
  scope: ProcessScope,
  signal: AbortSignal,
): Promise<LaunchedAgent> {
  const { LaunchedAgent } = await loadLauncher();
  return LaunchedAgent.launch(agents.definition(agentId), scope, version, signal);
}

/** Starts the runtime that a profile names. Its code is no part of the start-up. */
export function agentStarter(parts: AgentParts): StartRuntime {
  return async (context) => {
    const { profile, scope, signal, launched } = context;
    const agentId = await parts.agents.choose(profile.agent, scope.place.host);
    if (agentId === builtinAgentId) {
      return (await loadBuiltin()).startBuiltinRuntime(context, parts);
    }

    const [agent, { startAcpRuntime }] = await Promise.all([
      launched ?? launchAgent(parts, agentId, scope, signal),
      loadAcp(),
    ]);
    return startAcpRuntime(agent, context, parts);
  };
}
