import type { AgentModes } from './agent-modes';
import type { ResolvedProfile } from './profile';
import type { Choice } from './session';
import type { Stamped } from './stamp';

export interface OfferedChoices {
  readonly choices: readonly Choice[];
  /** What a new session of the agent starts with. */
  readonly initial: string | null;
}

/** An option besides model, mode and effort. A switch has the choices `true` and `false`. */
export interface OfferedOption extends OfferedChoices, Choice {
  readonly isSwitch: boolean;
}

/** What an agent offered at its last handshake. */
export interface Offer {
  readonly model: OfferedChoices;
  readonly mode: OfferedChoices;
  readonly effort: OfferedChoices;
  /** Missing until the agent has listed its options. */
  readonly options?: readonly OfferedOption[];
  /** The name that it gave, and the command that gave it. */
  readonly handshake?: { readonly name: string; readonly command: string };
  /** Those of whichever project it last worked in. `listCommands` gives a workspace's own. */
  readonly commands: readonly Choice[];
}

export interface Agent {
  readonly id: string;
  readonly name: string;
  /** By host. A host is missing until the search for the agent's command there has finished. */
  readonly foundOn: Readonly<Record<string, boolean>>;
  readonly installCommand: string | null;
  readonly offer: Offer | null;
  /** Null unless it is a known agent that has a mode in which it asks. The built-in agent always asks. */
  readonly modes: AgentModes | null;
  /** By host: the agent itself is installed. Where `foundOn` is false, only its ACP adapter is then missing. */
  readonly programFoundOn: Readonly<Record<string, boolean>>;
  /** It accepts MCP servers, and then does nothing with them. */
  readonly ignoresMcp: boolean;
}

export interface ProjectSettings {
  readonly checkpoints: boolean;
  /** New sessions get a worktree. */
  readonly worktree: boolean;
  /** The command that runs in each new worktree. */
  readonly setup?: string;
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
  });
}

/** The settings and the agents, as far as the page needs them. */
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

/** An agent or an MCP server from `settings.json`, less its variables, which may hold secrets. */
export interface ProgramView {
  readonly id: string;
  readonly commandOrUrl: string;
  readonly isDisabled?: boolean;
  readonly isSignedIn?: boolean;
}

/** What an MCP server answered when it was tried. */
export type McpTest =
  | { readonly tools: readonly Choice[]; readonly problems: readonly string[] }
  | { readonly needsSignIn: true };

/** What only the Settings page needs. */
export interface SettingsView {
  readonly agents: readonly ProgramView[];
  /** The ids of the agents for which a key was typed. */
  readonly agentsWithKey: readonly string[];
  readonly mcpServers: readonly ProgramView[];
  readonly providers: readonly ProviderView[];
  readonly hasKeyStore: boolean;
  readonly notifications: boolean;
  /** Empty for the one that is found. */
  readonly editor: string;
}

/** No hosted service is reached without encryption, or on this machine. */
export function isLocalServer({ baseUrl }: { readonly baseUrl: string }): boolean {
  return /^http:|^https:\/\/(localhost|127\.|\[::1\])/i.test(baseUrl);
}
