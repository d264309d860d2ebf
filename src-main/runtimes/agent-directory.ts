import type { Publish } from '#contract/events';
import { builtinAgentId, type ResolvedProfile } from '#contract/profile';
import type { Choice } from '#contract/session';
import type { Agent, Offer, Setup } from '#contract/settings';
import { agentDefinitions, identified, type AgentDefinition } from '../agents/agent-definitions';
import type { Log } from '../base/log';
import type { Database } from '../database/database';
import type { Host } from '../hosts/host';
import type { Providers } from '../settings/providers';
import type { SettingsFile } from '../settings/settings-file';
import { builtinOffer } from './builtin/offer';

const builtinName = 'Built-in agent';

const nothingOffered = { choices: [], initial: null };

const emptyOffer: Offer = {
  model: nothingOffered,
  mode: nothingOffered,
  effort: nothingOffered,
  commands: [],
};

/** Knows which agents exist, where each is installed, and which options and commands each last offered. */
export class AgentDirectory {
  /** Maps a host id, and then a command, to whether the command is installed there. */
  readonly #installed = new Map<string, ReadonlyMap<string, boolean>>();
  /** For each host, why the last search may have missed installed agents. */
  readonly #problems = new Map<string, string[]>();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly settings: SettingsFile,
    private readonly providers: Providers,
    private readonly host: Host,
    private readonly log: Log,
  ) {}

  setup(): Setup {
    const { projects, sendKey, theme } = this.settings.current;
    const agents = this.definitions().map((definition) => this.#viewOf(definition));
    agents.push({
      id: builtinAgentId,
      name: builtinName,
      installCommand: null,
      canAddAccount: false,
      modes: null,
      programFoundOn: {},
      ignoresMcp: false,
      foundOn: {},
      offer: this.offerOf(builtinAgentId),
    });
    const problems = [...this.settings.problems, ...[...this.#problems.values()].flat()];
    const stamp = this.database.stamp();
    return { agents, defaults: this.defaults(), projects, sendKey, theme, problems, stamp };
  }

  defaults(host = this.host): ResolvedProfile {
    const { defaultAgent, agents, permissionMode, mcpServers } = this.settings.current;
    const installed = agentDefinitions(this.settings.current).find(({ command }) =>
      this.#installed.get(host.id)?.get(command),
    );
    const builtin = this.providers.defaultModel() ? builtinAgentId : undefined;
    return {
      model: null,
      effort: null,
      mode: null,
      agent: defaultAgent ?? Object.keys(agents)[0] ?? builtin ?? installed?.id ?? null,
      permissionMode,
      mcpServers: Object.keys(mcpServers).filter((name) => !mcpServers[name]?.disabled),
    };
  }

  /** Checks which agents are installed. This waits for the login shell, so keep it out of start-up. */
  async find(host = this.host): Promise<void> {
    const commands = this.definitions().flatMap(({ command, known, installCommand }) =>
      installCommand && known?.adapterFor ? [command, known.adapterFor] : command,
    );
    const looks = commands.map(
      async (command) => [command, await host.isInstalled(command)] as const,
    );
    const found = await Promise.all(looks);
    const { problem } = host.loginEnvironment;
    this.#problems.set(
      host.id,
      problem ? [host === this.host ? problem : `${host.id}: ${problem}`] : [],
    );
    // Merge the results, because an earlier search, made with older settings, may finish last.
    this.#installed.set(host.id, new Map([...(this.#installed.get(host.id) ?? []), ...found]));
    this.announce();
  }

  /** Like `find`, but first reruns the user's shell profile, which may have changed PATH. */
  findAgain(host = this.host): Promise<void> {
    host.loginEnvironment.forget();
    return this.find(host);
  }

  findSoon(host = this.host): void {
    this.find(host).catch((error: unknown) => this.log('Could not look for agents', error));
  }

  /** Returns `agentId`, or the default agent if the message was sent before any agent was found. */
  async choose(agentId: string | null, host: Host): Promise<string> {
    if (agentId === null && this.defaults(host).agent === null) await this.find(host);
    const chosen = agentId ?? this.defaults(host).agent;
    if (chosen !== null) return chosen;
    throw new Error(
      'No agent is set up yet. Choose one below, or begin the message with ! to run a command.',
    );
  }

  definition(agentId: string): AgentDefinition {
    const definition = agentDefinitions(this.settings.current).find(({ id }) => id === agentId);
    if (definition) return this.#identified(definition);
    throw new Error(`There is no agent “${agentId}” in the settings. Choose another one.`);
  }

  definitions(): AgentDefinition[] {
    return agentDefinitions(this.settings.current).map((one) => this.#identified(one));
  }

  noteHandshake(definition: AgentDefinition, name: string | undefined): void {
    const handshake = name ? { name, command: commandLineOf(definition) } : undefined;
    if (handshake || this.offerOf(definition.id)) {
      this.remember(definition.id, (known) => ({ ...known, handshake }));
    }
  }

  nameOf(agentId: string): string {
    if (agentId === builtinAgentId) return builtinName;
    return (
      agentDefinitions(this.settings.current).find(({ id }) => id === agentId)?.name ?? agentId
    );
  }

  offerOf(agentId: string): Offer | null {
    if (agentId === builtinAgentId) return builtinOffer(this.providers);
    const sql = 'SELECT offer FROM agent_offers WHERE agentId = ?';
    const row = this.database.get<{ offer: string }>(sql, agentId);
    return row ? (JSON.parse(row.offer) as Offer) : null;
  }

  remember(agentId: string, change: (known: Offer) => Offer): void {
    try {
      const known = this.offerOf(agentId);
      const offer = JSON.stringify(change(known ?? emptyOffer));
      if (offer === JSON.stringify(known)) return;
      const sql = 'INSERT OR REPLACE INTO agent_offers (agentId, offer) VALUES (?, ?)';
      this.database.run(sql, agentId, offer);
      this.announce();
    } catch (error) {
      this.log('Could not remember what an agent offers', error);
    }
  }

  /** The agent's slash commands in a workspace, including the project's. Null until it reports them. */
  commandsOf(agentId: string, workspaceId: string): readonly Choice[] | null {
    if (agentId === builtinAgentId) return builtinOffer(this.providers).commands;
    const sql = 'SELECT commands FROM agent_commands WHERE workspaceId = ? AND agentId = ?';
    const row = this.database.get<{ commands: string }>(sql, workspaceId, agentId);
    return row ? (JSON.parse(row.commands) as Choice[]) : null;
  }

  rememberCommands(agentId: string, workspaceId: string, commands: readonly Choice[]): void {
    const sql = `INSERT OR REPLACE INTO agent_commands (workspaceId, agentId, commands)
      VALUES (?, ?, ?)`;
    this.database.run(sql, workspaceId, agentId, JSON.stringify(commands));
    this.remember(agentId, (known) => ({ ...known, commands }));
  }

  announce(): void {
    if (this.database.connection.open) this.publish({ type: 'setup', setup: this.setup() });
  }

  /** Identifies an agent by its stored handshake, unless its command line has changed since then. */
  #identified(definition: AgentDefinition): AgentDefinition {
    const { name, command } = this.offerOf(definition.id)?.handshake ?? {};
    return identified(definition, command === commandLineOf(definition) ? name : undefined);
  }

  #viewOf({ id, name, command, installCommand, known }: AgentDefinition): Agent {
    const foundBy = (program = ''): Record<string, boolean> =>
      Object.fromEntries(
        [...this.#installed].flatMap(([hostId, commands]) =>
          commands.has(program) ? [[hostId, !!commands.get(program)]] : [],
        ),
      );
    return {
      id,
      name,
      installCommand,
      canAddAccount: id === known?.id && !!known.accountVariable,
      modes: known?.modes ?? null,
      ignoresMcp: !!known?.quirks.ignoresMcp,
      foundOn: foundBy(command),
      programFoundOn: foundBy(known?.adapterFor),
      offer: this.offerOf(id),
    };
  }
}

function commandLineOf({ command, args }: AgentDefinition): string {
  return JSON.stringify([command, ...args]);
}
