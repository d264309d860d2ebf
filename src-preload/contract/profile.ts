export const permissionModes = ['read-only', 'ask', 'edits', 'allow'] as const;
export type PermissionMode = (typeof permissionModes)[number];

export const builtinAgentId = 'builtin';

/** How a message is to be run. A null field follows the default. */
export interface Profile {
  readonly agent: string | null;
  readonly model: string | null;
  readonly effort: string | null;
  /** The agent's own mode, such as "plan". */
  readonly mode: string | null;
  readonly permissionMode: PermissionMode | null;
  readonly mcpServers: readonly string[] | null;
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

/** A session keeps what it last ran with, so a change of the defaults reaches only new ones. */
export function resolveProfile(
  profile: Profile,
  lastUsed: Profile | null | undefined,
  defaults: ResolvedProfile,
): ResolvedProfile {
  const agent = profile.agent ?? lastUsed?.agent ?? defaults.agent;
  return {
    ...profile,
    agent,
    permissionMode: profile.permissionMode ?? lastUsed?.permissionMode ?? defaults.permissionMode,
    mcpServers: profile.mcpServers ?? defaults.mcpServers,
  };
}
