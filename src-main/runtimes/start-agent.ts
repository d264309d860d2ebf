import { builtinAgentId } from '#contract/profile';
import type { BlobStore } from '../attachments/blob-store';
import type { ProcessScope } from '../hosts/process-scope';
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

export const loadBuiltin = () => import('./builtin/builtin-runtime');

export async function launchAgent(
  { agents, version }: Pick<AgentParts, 'agents' | 'version'>,
  agentId: string,
  scope: ProcessScope,
  signal: AbortSignal,
): Promise<LaunchedAgent> {
  const { LaunchedAgent } = await import('./acp/launched-agent');
  return LaunchedAgent.launch(agents.definition(agentId), scope, version, signal);
}

/** Starts the runtime that a profile names. Its code is loaded only then. */
export function agentStarter(parts: AgentParts): StartRuntime {
  return async (context) => {
    const { profile, scope, signal, launched } = context;
    const agentId = await parts.agents.choose(profile.agent, scope.place.host);
    if (agentId === builtinAgentId) {
      return (await loadBuiltin()).startBuiltinRuntime(context, parts);
    }

    const [agent, { startAcpRuntime }] = await Promise.all([
      launched ?? launchAgent(parts, agentId, scope, signal),
      import('./acp/acp-runtime'),
    ]);
    return startAcpRuntime(agent, context, parts);
  };
}
