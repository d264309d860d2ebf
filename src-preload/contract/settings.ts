import type { AgentModes } from './agent-modes';
import type { ResolvedProfile } from './profile';
import type { Choice } from './session';
import type { Stamped } from './stamp';

export interface OfferedChoices {
  readonly choices: readonly Choice[];
  /** The agent's default choice. */
  readonly initial: string | null;
}

/** An option besides model, mode and effort. A switch has the choices `true` and `false`. */
export interface OfferedOption extends OfferedChoices, Choice {
  readonly isSwitch: boolean;
}

/** What an agent offered at its last handshake. */
export interface Offer {
  /** How much of its plan the agent's account had used, when the agent last said so. */
  readonly planUsage?: readonly UsageWindow[];
  readonly model: OfferedChoices;
  readonly mode: OfferedChoices;
  readonly effort: OfferedChoices;
  /** Missing until the agent has listed its options. */
  readonly options?: readonly OfferedOption[];
  /** The name that the agent reported, and the command that started the agent. */
  readonly handshake?: { readonly name: string; readonly command: string };
  /** The slash commands from the agent's most recent project. `listCommands` gives them per workspace. */
  readonly commands: readonly Choice[];
}

export interface Agent {
  readonly id: string;
  readonly name: string;
  /** Keyed by host id. A host has no entry until the search for the agent's command has finished. */
  readonly foundOn: Readonly<Record<string, boolean>>;
  readonly installCommand: string | null;
  readonly canAddAccount: boolean;
  readonly offer: Offer | null;
  /** Set only for a known external agent that has a mode in which it asks for permission. */
  readonly modes: AgentModes | null;
  /** Whether the agent's own program is on each host. If so, a false `foundOn` means no ACP adapter. */
  readonly programFoundOn: Readonly<Record<string, boolean>>;
  /** The agent accepts MCP servers but never uses them. */
  readonly ignoresMcp: boolean;
}

export interface ProjectSettings {
  readonly checkpoints: boolean;
  /** New sessions get a worktree. */
  readonly worktree: boolean;
  /** If false, the base is fetched only when the user asks. */
  readonly fetch: boolean;
  /** The command that runs in each new worktree. */
  readonly setup?: string;
  /** The command that decides whether the project's files pass. */
  readonly check?: string;
  readonly checkAfterTurn: boolean;
  /** How many times in a row a failed check is automatically sent back to the agent. */
  readonly fixAttempts: number;
  /** The project's Run commands, by name. */
  readonly run?: Readonly<Record<string, string>>;
}

/** `location` is a project's path or address, and null for a chat. A key may end in a slash. */
export function projectSettings(
  { projects }: Pick<Setup, 'projects'>,
  location: string | null,
): ProjectSettings {
  const own = Object.entries(projects)
    .filter(([key]) => key === location || key.replace(/[\\/]+$/, '') === location)
    .map(([, given]) => given);
  return own.reduce<ProjectSettings>((all, given) => ({ ...all, ...given }), {
    checkpoints: true,
    worktree: false,
    fetch: true,
    checkAfterTurn: false,
    fixAttempts: 0,
  });
}

/** The settings and agents that the page needs. */
export interface Setup extends Stamped {
  readonly agents: readonly Agent[];
  readonly defaults: ResolvedProfile;
  readonly projects: Readonly<Record<string, Partial<ProjectSettings>>>;
  readonly sendKey: 'enter' | 'mod-enter';
  readonly theme: 'system' | 'light' | 'dark';
  /** What is wrong in `settings.json`, each with its line and key. */
  readonly problems: readonly string[];
}

export interface ListedModel {
  readonly id: string;
  readonly contextWindow?: number;
}

export const modelApis = ['openai', 'openai-responses', 'anthropic'] as const;

export interface ProviderView {
  readonly id: string;
  readonly api: (typeof modelApis)[number];
  readonly baseUrl: string;
  readonly apiKeyEnv: string | null;
  readonly hasKey: boolean;
  readonly models: readonly ListedModel[];
}

/** An agent or MCP server from `settings.json`, without its variables, which may hold secrets. */
export interface ProgramView {
  readonly id: string;
  readonly commandOrUrl: string;
  readonly isDisabled?: boolean;
  readonly isSignedIn?: boolean;
}

export type McpTest =
  | { readonly tools: readonly Choice[]; readonly problems: readonly string[] }
  | { readonly needsSignIn: true };

export interface SettingsView {
  readonly agents: readonly ProgramView[];
  /** The ids of the agents for which a key was typed. */
  readonly agentsWithKey: readonly string[];
  readonly mcpServers: readonly ProgramView[];
  readonly providers: readonly ProviderView[];
  readonly hasKeyStore: boolean;
  readonly notifications: boolean;
  readonly sound: boolean;
  readonly keepRunning: boolean;
  readonly resumeAfterLimit: boolean;
  /** Empty means that Holdfast detects the editor. */
  readonly editor: string;
}

/** A plain HTTP or loopback address is assumed to be local, because hosted services use neither. */
export function isLocalServer({ baseUrl }: { readonly baseUrl: string }): boolean {
  return /^http:|^https:\/\/(localhost|127\.|\[::1\])/i.test(baseUrl);
}

/** One period over which a plan limits usage, such as five hours or a week. */
export interface UsageWindow {
  readonly name: string;
  readonly usedPercent: number;
  readonly resetsAt: number | null;
}
