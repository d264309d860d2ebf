// Maps the Permissions picker to a known agent's modes. Holdfast can enforce permissions only when an
// external agent asks, so it keeps the agent in a mode that asks, and answers as the picker says. The
// exceptions are the agent's `own` modes and `underAllowAll`.
import type { OwnPermissionMode, PermissionMode, ResolvedProfile } from './profile';

/** A mode in which the agent decides for itself. The Permissions menu lists it. */
export interface OwnMode {
  readonly id: OwnPermissionMode;
  /** The agent's id for the mode. */
  readonly mode: string;
  readonly label: string;
  readonly hint: string;
  /** The mode lifts every limit, like Allow all. */
  readonly isRisky?: boolean;
}

export interface AgentModes {
  /** The mode in which the agent asks before edits and commands. */
  readonly asking: string;
  /** The mode to use under Allow all, if it differs from `asking`. */
  readonly underAllowAll?: string;
  /** Modes unrelated to permissions, in which the agent still asks. The Mode picker offers only these. */
  readonly others: readonly string[];
  readonly own: readonly OwnMode[];
  /** Whether a mode change takes effect during a running turn. */
  readonly followsMidTurn: boolean;
  /** Whether Read only can override the agent's own allow rules. Doing so needs a new process. */
  readonly canOverruleRules: boolean;
}

export function ownModeOf(
  modes: AgentModes | null,
  permissions: PermissionMode,
): OwnMode | undefined {
  return modes?.own.find(({ id }) => id === permissions);
}

/** A permission mode that belongs to a different agent is treated as Ask. */
export function agentModeFor({ mode, permissionMode }: ResolvedProfile, modes: AgentModes): string {
  if (mode && modes.others.includes(mode)) return mode;
  const underAllowAll = permissionMode === 'allow' ? modes.underAllowAll : undefined;
  return ownModeOf(modes, permissionMode)?.mode ?? underAllowAll ?? modes.asking;
}
