import type { ProgramView } from '#contract/settings';
import { quoted } from '../hosts/shell-quote';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { Providers } from '../settings/providers';
import type { SettingsFile } from '../settings/settings-file';
import type { WorkspaceStore } from '../workspaces/workspace-store';
import type { Desktop } from './desktop';
import type { Handlers } from './router';

interface Program {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly url?: string;
}

const loadChecks = () => import('../runtimes/builtin/endpoint-check');

export interface SettingsHandlerParts {
  readonly agents: AgentDirectory;
  readonly settings: SettingsFile;
  readonly providers: Providers;
  readonly workspaces: WorkspaceStore;
}

export function settingsHandlers(parts: SettingsHandlerParts, desktop: Desktop) {
  const { agents, settings, providers, workspaces } = parts;
  return {
    findAgents: ({ workspaceId }) =>
      agents.find(workspaceId ? workspaces.folderOf(workspaceId)?.host : undefined),
    listCommands: ({ agentId, workspaceId }) => agents.commandsOf(agentId, workspaceId) ?? [],
    changeSetting: ({ key, value }) => settings.change(key, value),
    async openSettingsFile() {
      await settings.ensureExists();
      await desktop.openPath(settings.path);
    },

    readSettings: () => ({
      agents: programViews(settings.current.agents),
      mcpServers: programViews(settings.current.mcpServers),
      providers: providers.views(),
      hasKeyStore: providers.keys.canStore,
      notifications: settings.current.notifications,
      editor: settings.current.editor ?? '',
    }),
    async setProviderKey({ providerId, key }) {
      await providers.keys.set(providerId, key);
      agents.announce();
    },
    listModels: async ({ providerId }) =>
      (await loadChecks()).listModels(await providers.endpoint(providerId)),
    testModel: async ({ model }) => (await loadChecks()).testModel(providers, model),
  } satisfies Partial<Handlers>;
}

function programViews(programs: Readonly<Record<string, Program>>): ProgramView[] {
  return Object.entries(programs).map(([id, { command, args = [], url }]) => ({
    id,
    commandOrUrl: url ?? [command ?? id, ...args].map(quoted).join(' '),
  }));
}
