/** Ordered from strictest to most permissive. */
export const permissionModes = ['read-only', 'ask', 'edits', 'allow'] as const;
export type CommonPermissionMode = (typeof permissionModes)[number];
/** A mode in which a known agent decides for itself. Any request that it still makes goes to the user. */
export type OwnPermissionMode = `own:${string}`;
export type PermissionMode = CommonPermissionMode | OwnPermissionMode;

/** The mode that Holdfast uses to answer permission requests. */
export function answeringMode(mode: PermissionMode): CommonPermissionMode {
  return permissionModes.find((common) => common === mode) ?? 'ask';
}

export const builtinAgentId = 'builtin';
export const knownAgentIds = ['claude', 'codex', 'pi', 'opencode', 'qwen', 'gemini'] as const;
export type KnownAgentId = (typeof knownAgentIds)[number];

/** How a message is to be run. A null field follows the default. */
export interface Profile {
  readonly agent: string | null;
  readonly model: string | null;
  readonly effort: string | null;
  /** The agent's own mode, such as "plan". A known agent's permission modes follow `permissionMode`. */
  readonly mode: string | null;
  readonly permissionMode: PermissionMode | null;
  readonly mcpServers: readonly string[] | null;
  /** The agent's other options, keyed by the agent's ids. */
  readonly options?: Readonly<Record<string, string>>;
}

/** A profile with Holdfast's defaults filled in. The agent's own defaults stay null. */
export interface ResolvedProfile extends Profile {
  readonly permissionMode: PermissionMode;
  readonly mcpServers: readonly string[];
}

export const defaultProfile: Profile = {
  agent: null,
  model: null,
  effort: null,
  mode: null,
  permissionMode: null,
  mcpServers: null,
};

/** The choices that a new session inherits from the workspace's previous session. */
export function inheritedFrom({ agent, model, effort }: Profile): Profile {
  return { ...defaultProfile, agent, model, effort };
}

/** The options with their own `Profile` field. The model is first because the efforts depend on it. */
export const mainOptions = ['model', 'mode', 'effort'] as const;
export type MainOption = (typeof mainOptions)[number];

export function isMainOption(key: string): key is MainOption {
  return mainOptions.some((main) => main === key);
}

export function choiceIn(profile: Profile, key: string): string | null {
  if (isMainOption(key)) return profile[key];
  return new Map(Object.entries(profile.options ?? {})).get(key) ?? null;
}

export function withChoice<Given extends Profile>(
  profile: Given,
  key: string,
  value: string,
): Given {
  return isMainOption(key)
    ? { ...profile, [key]: value }
    : { ...profile, options: { ...profile.options, [key]: value } };
}

/** An agent changed an option by itself, as it does when its plan is approved. */
export interface Move {
  readonly agent: string;
  readonly key: string;
  /** The previous values. They are replaced by `now` until the user picks one of them again. */
  readonly left: readonly (string | null)[];
  readonly now: string;
}

export interface SessionProfile {
  /** The profile of the last turn. */
  readonly profile: ResolvedProfile | null;
  /** Overrides the mode that a message was sent with. Null before the first send. */
  readonly permissionMode: PermissionMode | null;
  readonly moves: readonly Move[];
}

export function afterMoves<Given extends Profile>(profile: Given, moves: readonly Move[]): Given {
  return moves
    .filter(
      ({ agent, key, left }) => agent === profile.agent && left.includes(choiceIn(profile, key)),
    )
    .reduce((moved, { key, now }) => withChoice(moved, key, now), profile);
}

/** A session keeps its last agent and permission mode, so new defaults for them affect only new sessions. */
export function resolveProfile(
  profile: Profile,
  own: SessionProfile | null | undefined,
  defaults: ResolvedProfile,
): ResolvedProfile {
  const resolved = {
    ...profile,
    agent: profile.agent ?? own?.profile?.agent ?? defaults.agent,
    permissionMode: own?.permissionMode ?? profile.permissionMode ?? defaults.permissionMode,
    mcpServers: profile.mcpServers ?? defaults.mcpServers,
  };
  return afterMoves(resolved, own?.moves ?? []);
}
