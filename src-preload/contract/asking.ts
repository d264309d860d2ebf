import type { PermissionMode, ResolvedProfile } from './profile';

/** When an external agent asks for permission. Holdfast's mode binds it only then. */
export interface Asking {
  /** Its own modes in which it asks before edits and commands. */
  readonly inModes: readonly string[];
  /** Those in which it edits freely, and asks before commands. */
  readonly beyondEditsIn: readonly string[];
  /** Whether a change of its mode reaches a turn that is running. */
  readonly followsMidTurn: boolean;
}

export function isEnforced(
  permissions: PermissionMode,
  asking: Asking,
  mode: string | null,
): boolean {
  const modes = [...asking.inModes, ...(permissions === 'edits' ? asking.beyondEditsIn : [])];
  return permissions === 'allow' || modes.some((one) => one === mode);
}

/** The mode that an agent is to be in: the user's choice, else one in which it asks if it has to. */
export function agentModeFor(
  { mode, permissionMode }: ResolvedProfile,
  asking: Asking | null,
  initial: string | null,
): string | null {
  const mustAsk = permissionMode === 'read-only' || permissionMode === 'ask';
  const imposed = asking && mustAsk && !isEnforced(permissionMode, asking, initial);
  return mode ?? (imposed ? asking.inModes[0] : null) ?? initial;
}
