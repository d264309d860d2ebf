import type { ProgramView } from '#contract/settings';
import { quoted } from '../hosts/shell-quote';
import { installAgent } from '../operations/sender';
import type { Shell } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

interface Program {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly url?: string;
}

const loadChecks = () => import('../runtimes/builtin/endpoint-check');

export function settingsHandlers(services: Services, shell: Shell) {
  const { agents, settings, providers, workspaces } = services;
  return {
    findAgents: ({ workspaceId }) =>
      agents.find(workspaceId ? workspaces.placeOf(workspaceId, null)?.host : undefined),
    installAgent: (request) => installAgent(services, request),
    changeSetting: ({ key, value }) => settings.change(key, value),
    async openSettingsFile() {
      await settings.ensureExists();
      await shell.openPath(settings.path);
    },

    readSettings: () => ({
      agents: programViews(settings.current.agents),
      mcpServers: programViews(settings.current.mcpServers),
      providers: providers.views(),
      hasKeyStore: providers.keys.canStore,
      notifications: settings.current.notifications,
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
