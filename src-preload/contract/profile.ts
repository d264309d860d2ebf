/** From the strictest on. */
export const permissionModes = ['read-only', 'ask', 'edits', 'allow'] as const;
export type CommonPermissionMode = (typeof permissionModes)[number];
/** A mode of one known agent's, in which that agent decides for itself. Whatever it does ask is put to the user. */
export type OwnPermissionMode = `own:${string}`;
export type PermissionMode = CommonPermissionMode | OwnPermissionMode;

/** The mode by which Holdfast answers. */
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
  /** The agent's further options, by its own ids for them. */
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

/** What a workspace's next session takes over from the last one. */
export function inheritedFrom({ agent, model, effort }: Profile): Profile {
  return { ...defaultProfile, agent, model, effort };
}

/** The options that have a field of their own. The model comes first: it decides the efforts. */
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
  /** A profile that still asks for one of these gets `now`, until the user chooses it anew. */
  readonly left: readonly (string | null)[];
  readonly now: string;
}

/** What a session adds to the profile of each of its messages. */
export interface SessionProfile {
  /** What the agent last ran with. */
  readonly profile: ResolvedProfile | null;
  /** The mode in force, whatever a message was sent with. Null before the first send. */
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

/** A session keeps what it last ran with, so a change of the defaults reaches only new ones. */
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
