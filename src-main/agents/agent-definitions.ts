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
  /** The known agent that it is, if any. Until it has shaken hands, its command or its id tells. */
  readonly known: KnownAgent | null;
}

/** The user's agents, then the known ones. An entry with no command only adjusts a known one. */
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

/** The name in a handshake decides which known agent an entry is, whatever its id and its command are. */
export function identified(
  definition: AgentDefinition,
  handshakeName: string | undefined,
): AgentDefinition {
  if (!handshakeName) return definition;
  const known = knownAgents.find(({ handshakeNames }) => handshakeNames.includes(handshakeName));
  return { ...definition, known: known ?? null };
}
