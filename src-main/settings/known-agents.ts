import type { Asking } from '#contract/asking';
import type { Command } from '../hosts/host';
import type { Settings } from './settings-schema';

export interface AgentDefinition extends Command {
  readonly id: string;
  readonly name: string;
  readonly installCommand: string | null;
  readonly asking: Asking | null;
  /** A test has shown that it can fork its own session at a message. */
  readonly forksAtMessage: boolean;
  readonly ignoresMcp: boolean;
  /** By way to sign in: the variable in which it needs a key. */
  readonly keyVariables: Readonly<Record<string, string>>;
}

const noModeAsks: Asking = { inModes: [], beyondEditsIn: [], followsMidTurn: true };

const askingByAgent: Record<string, Asking> = {
  claude: { inModes: ['default', 'plan'], beyondEditsIn: ['acceptEdits'], followsMidTurn: true },
  // Its mode sets up the sandbox, which a turn keeps.
  codex: { inModes: ['read-only'], beyondEditsIn: [], followsMidTurn: false },
  qwen: { inModes: ['default', 'plan'], beyondEditsIn: ['auto-edit'], followsMidTurn: true },
  gemini: { inModes: ['default', 'plan'], beyondEditsIn: ['autoEdit'], followsMidTurn: true },
};

const keyVariablesByAgent: Record<string, AgentDefinition['keyVariables']> = {
  codex: { 'api-key': 'CODEX_API_KEY' },
  gemini: { 'gemini-api-key': 'GEMINI_API_KEY', 'vertex-ai': 'GOOGLE_API_KEY' },
};

function known(id: string, name: string, line: string, packages: string): AgentDefinition {
  const [command = '', ...args] = line.split(' ');
  const asking = askingByAgent[id] ?? noModeAsks;
  const forksAtMessage = ['claude', 'codex'].includes(id);
  return {
    id,
    name,
    command,
    args,
    asking,
    forksAtMessage,
    ignoresMcp: id === 'pi',
    keyVariables: keyVariablesByAgent[id] ?? {},
    installCommand: `npm install -g ${packages}`,
  };
}

const knownAgents = [
  known('claude', 'Claude Code', 'claude-agent-acp', '@agentclientprotocol/claude-agent-acp'),
  known('codex', 'Codex', 'codex-acp', '@agentclientprotocol/codex-acp'),
  known('pi', 'Pi', 'pi-acp', 'pi-acp @earendil-works/pi-coding-agent'),
  known('opencode', 'OpenCode', 'opencode acp', 'opencode-ai'),
  known('qwen', 'Qwen Code', 'qwen --acp', '@qwen-code/qwen-code'),
  known('gemini', 'Gemini CLI', 'gemini --acp', '@google/gemini-cli'),
];

export const knownAgentIds = knownAgents.map(({ id }) => id);

/** The user's agents, then the known ones. An entry with no command only adjusts a known one. */
export function agentDefinitions({ agents }: Settings): AgentDefinition[] {
  const configured = Object.entries(agents).map(([id, entry]): AgentDefinition => {
    const base = knownAgents.find((agent) => agent.id === id);
    const inherited = entry.command === undefined ? base : undefined;
    return {
      id,
      name: entry.name ?? base?.name ?? id,
      command: entry.command ?? base?.command ?? id,
      args: entry.args ?? inherited?.args ?? [],
      env: entry.env,
      asking: base?.asking ?? null,
      forksAtMessage: base?.forksAtMessage ?? false,
      ignoresMcp: base?.ignoresMcp ?? false,
      keyVariables: base?.keyVariables ?? {},
      installCommand: inherited?.installCommand ?? null,
    };
  });
  return [...configured, ...knownAgents.filter(({ id }) => !Object.hasOwn(agents, id))];
}
