import { Refused } from '#contract/reply';
import type { ProgramView } from '#contract/settings';
import type { ProcessScope } from '../hosts/processes/process-scope';
import { quoted } from '../hosts/shell-quote';
import { expanded, tokenNameOf } from '../runtimes/mcp/mcp-server';
import { addAccount } from '../agents/accounts';
import { hasTypedKey, setAgentKey } from '../agents/agent-keys';
import type { McpServer } from '../settings/settings-schema';
import type { Desktop } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

interface Program {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly url?: string;
}

const loadChecks = () => import('../runtimes/builtin/models/endpoint-check');

export function settingsHandlers(services: Services, desktop: Desktop) {
  const { agents, settings, providers, workspaces, hosts, ledger, blobs, mcpChecks } = services;
  const scopeAtHome = async (): Promise<ProcessScope> =>
    ledger.createScope({ host: hosts.local, cwd: (await hosts.local.disk.places()).home });
  const serverNamed = (name: string): McpServer => {
    const server = new Map(Object.entries(settings.current.mcpServers)).get(name);
    if (!server) {
      throw new Refused('not_found', `There is no MCP server “${name}” in the settings.`);
    }
    return server;
  };
  /** Returns null if the server is a local program, or if its settings use a variable that is not set. */
  const tokenNameFor = async (name: string): Promise<string | null> => {
    const server = serverNamed(name);
    const url = server.url && (await expanded({ providers }, server).catch(() => null))?.url;
    return url ? tokenNameOf(url) : null;
  };
  const mcpView = async (view: ProgramView): Promise<ProgramView> => {
    const isDisabled = serverNamed(view.id).disabled;
    const name = await tokenNameFor(view.id);
    return { ...view, isDisabled, isSignedIn: name !== null && providers.keys.has(name) };
  };

  return {
    findAgents: ({ workspaceId }) =>
      agents.findAgain(workspaceId ? workspaces.folderOf(workspaceId)?.host : undefined),
    changeSetting: ({ key, value }) => settings.change(key, value),
    async openSettingsFile() {
      await settings.ensureExists();
      await desktop.openPath(settings.path);
    },

    readSettings: async () => ({
      agents: programViews(settings.current.agents),
      agentsWithKey: agents
        .definitions()
        .filter((agent) => hasTypedKey(providers.keys, agent))
        .map(({ id }) => id),
      mcpServers: await Promise.all(programViews(settings.current.mcpServers).map(mcpView)),
      providers: providers.views(),
      hasKeyStore: providers.keys.canStore,
      notifications: settings.current.notifications,
      sound: settings.current.sound,
      keepRunning: settings.current.keepRunning,
      resumeAfterLimit: settings.current.resumeAfterLimit,
      editor: settings.current.editor ?? '',
    }),
    async setProviderKey({ providerId, key }) {
      await providers.keys.set(providerId, key);
      agents.announce();
    },
    listModels: async ({ providerId }) => (await loadChecks()).listModels(providers, providerId),
    testModel: async ({ model }) =>
      (await loadChecks()).testModel({ providers, blobs }, await scopeAtHome(), model),
    addAccount: (request) => addAccount(settings, hosts.local.disk, request),
    async setAgentKey({ agentId, methodId, key }) {
      await setAgentKey(providers.keys, agents.definition(agentId), methodId, key);
      agents.announce();
    },

    testMcpServer: async ({ server }) =>
      mcpChecks.testServer(serverNamed(server), await scopeAtHome()),
    async signInToMcpServer({ server }) {
      await mcpChecks.signInTo(serverNamed(server), (page) => desktop.openInBrowser(page));
      agents.announce();
    },
    async signOutOfMcpServer({ server }) {
      const name = await tokenNameFor(server);
      if (name) await providers.keys.set(name, null);
      agents.announce();
    },
  } satisfies Partial<Handlers>;
}

function programViews(programs: Readonly<Record<string, Program>>): ProgramView[] {
  return Object.entries(programs).map(([id, { command, args = [], url }]) => ({
    id,
    commandOrUrl: url ?? [command ?? id, ...args].map(quoted).join(' '),
  }));
}
