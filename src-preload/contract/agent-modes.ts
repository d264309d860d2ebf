// How a known agent's own modes follow the Permissions picker. An external agent is bound only when it
// asks, so Holdfast keeps it in the mode in which it asks, and answers by the picker.
import type { OwnPermissionMode, PermissionMode, ResolvedProfile } from './profile';

/** One of an agent's modes in which it decides for itself. It is a choice in the Permissions menu. */
export interface OwnMode {
  readonly id: OwnPermissionMode;
  /** The agent's id for the mode. */
  readonly mode: string;
  readonly label: string;
  readonly hint: string;
  /** It lifts every limit, like Allow all. */
  readonly isRisky?: boolean;
}

export interface AgentModes {
  /** The mode in which it asks before edits and commands. */
  readonly asking: string;
  /** Its mode under Allow all, if that is not the asking one. */
  readonly underAllowAll?: string;
  /** The modes that are not about permissions, and in which it asks too. The Mode picker offers only these. */
  readonly others: readonly string[];
  readonly own: readonly OwnMode[];
  /** Whether a change of its mode reaches a turn that is running. */
  readonly followsMidTurn: boolean;
  /** Whether Read only can overrule the allow rules in its own settings. That takes a new process. */
  readonly canOverruleRules: boolean;
}

export function ownModeOf(
  modes: AgentModes | null,
  permissions: PermissionMode,
): OwnMode | undefined {
  return modes?.own.find(({ id }) => id === permissions);
}

/** The mode that a known agent is to be in. Another agent's own mode counts as Ask. */
export function agentModeFor({ mode, permissionMode }: ResolvedProfile, modes: AgentModes): string {
  if (mode && modes.others.includes(mode)) return mode;
  const underAllowAll = permissionMode === 'allow' ? modes.underAllowAll : undefined;
  return ownModeOf(modes, permissionMode)?.mode ?? underAllowAll ?? modes.asking;
}
