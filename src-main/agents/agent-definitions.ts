import { win32 } from 'node:path';
import type { Command } from '../hosts/host';
import type { Settings } from '../settings/settings-schema';
import type { KnownAgent } from './known-agent';
import { knownAgents } from './known-agents';

/** An agent that the user can choose: an entry in the settings, or a known agent that has none. */
export interface AgentDefinition extends Command {
  readonly id: string;
  readonly name: string;
  readonly installCommand: string | null;
  /** The known agent that this entry runs, if any. Until a handshake, the command or id decides. */
  readonly known: KnownAgent | null;
}

/** Lists the user's agents, then the known agents. An entry with no command only adjusts a known agent. */
export function agentDefinitions({ agents }: Pick<Settings, 'agents'>): AgentDefinition[] {
  const ids = new Set([...Object.keys(agents), ...knownAgents.map(({ id }) => id)]);
  return [...ids].map((id) => {
    const entry = Object.hasOwn(agents, id) ? agents[id] : undefined;
    const namesake = knownAgents.find((agent) => agent.id === id);
    const inherited = entry?.command === undefined ? namesake : undefined;
    const command = entry?.command ?? namesake?.command ?? id;
    const program = win32.parse(command).name;
    return {
      id,
      name: entry?.name ?? namesake?.name ?? id,
      command,
      args: entry?.args ?? inherited?.args ?? [],
      env: entry?.env,
      installCommand: inherited ? `npm install -g ${inherited.packages.join(' ')}` : null,
      known: knownAgents.find((agent) => agent.command === program) ?? namesake ?? null,
    };
  });
}

/** Identifies the known agent by its handshake name, which overrides the guess from the id and command. */
export function identified(
  definition: AgentDefinition,
  handshakeName: string | undefined,
): AgentDefinition {
  if (!handshakeName) return definition;
  const known = knownAgents.find(({ handshakeNames }) => handshakeNames.includes(handshakeName));
  return { ...definition, known: known ?? null };
}
