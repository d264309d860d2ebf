import type { SettingsFile } from '../settings/settings-file';
import type { AgentDirectory } from './agent-directory';
import type { StartRuntime } from './runtime';

export interface AgentParts {
  readonly agents: AgentDirectory;
  readonly settings: SettingsFile;
  readonly version: string;
}

/** Starts the runtime that a profile names. Its code is loaded only then. */
export function agentStarter(parts: AgentParts): StartRuntime {
  return async (context) => {
    const agentId = await parts.agents.choose(context.profile.agent);
    const { startAcpRuntime } = await import('./acp/acp-runtime');
    return startAcpRuntime(agentId, context, parts);
  };
}
