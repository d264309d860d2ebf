import { builtinAgentId } from '#contract/profile';
import type { BlobStore } from '../attachments/blob-store';
import type { Providers } from '../settings/providers';
import type { SettingsFile } from '../settings/settings-file';
import type { AgentDirectory } from './agent-directory';
import type { StartRuntime } from './runtime';

export interface AgentParts {
  readonly agents: AgentDirectory;
  readonly settings: SettingsFile;
  readonly providers: Providers;
  readonly blobs: BlobStore;
  readonly version: string;
}

/** Starts the runtime that a profile names. Its code is loaded only then. */
export function agentStarter(parts: AgentParts): StartRuntime {
  return async (context) => {
    const agentId = await parts.agents.choose(context.profile.agent, context.scope.place.host);
    if (agentId === builtinAgentId) {
      const { startBuiltinRuntime } = await import('./builtin/builtin-runtime');
      return startBuiltinRuntime(context, parts);
    }
    const { startAcpRuntime } = await import('./acp/acp-runtime');
    return startAcpRuntime(agentId, context, parts);
  };
}
