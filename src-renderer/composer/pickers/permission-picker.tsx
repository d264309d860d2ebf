import { Eye, PencilLine, Shield, ShieldOff, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { agentModeFor, isEnforced } from '#contract/asking';
import {
  builtinAgentId,
  permissionModes,
  type PermissionMode,
  type ResolvedProfile,
} from '#contract/profile';
import type { Session } from '#contract/session';
import type { Agent } from '#contract/settings';
import { useStoreOf } from '../../base/use-store-of';
import { useSession } from '../../library/use-library';
import type { MenuEntry } from '../../ui/menu-entry';
import { permissionLabels } from '../../ui/permission-labels';
import type { DraftEditor } from '../draft-editor';
import { useProfile } from '../use-profile';
import { Picker } from './picker';
import { Picks } from './picks';

const icons: Record<PermissionMode, LucideIcon> = {
  'read-only': Eye,
  ask: Shield,
  edits: PencilLine,
  allow: ShieldOff,
};

interface PermissionPickerProps {
  readonly editor: DraftEditor;
  readonly pinnedMode: string | null;
}

export function PermissionPicker({ editor, pinnedMode }: PermissionPickerProps): ReactNode {
  const picks = useStoreOf(Picks);
  const { profile, agent } = useProfile(editor);
  const session = useSession(useStore(editor.state, ({ stored }) => stored.sessionId));
  const { permissionMode } = profile;
  const limit = agent && limitOf(agent, profile, pinnedMode);

  const grantEntries = ({ id, grants }: Session): MenuEntry[] => [
    'separator',
    { note: 'Always allowed in this session' },
    ...grants.map((grant) => ({
      label: `Revoke: ${grant.label}`,
      run: () => picks.revoke(id, grant.id),
    })),
  ];
  const entries = (): MenuEntry[] => [
    ...permissionModes.map((mode) => ({
      ...permissionLabels[mode],
      isChosen: mode === permissionMode,
      run: () => picks.setPermissionMode(editor, mode),
    })),
    ...(limit ? ['separator' as const, { note: limit.note }] : []),
    ...(session?.grants.length ? grantEntries(session) : []),
  ];

  return (
    <Picker
      icon={icons[permissionMode]}
      label="Permissions"
      value={permissionLabels[permissionMode].label}
      caveat={limit?.caveat}
      tone={permissionMode === 'allow' ? 'risk' : 'plain'}
      entries={entries}
    />
  );
}

/** Where the chosen mode falls short of binding an agent: in brief, and with what to do about it. */
function limitOf(
  { id, name, asking, offer }: Agent,
  profile: ResolvedProfile,
  pinnedMode: string | null,
): { caveat?: string; note: string } | null {
  const { permissionMode } = profile;
  if (id === builtinAgentId || permissionMode === 'allow') return null;
  if (!asking) return { note: 'This applies only when the agent asks. Some agents never do.' };

  const [asksIn] = asking.inModes;
  const mode = agentModeFor(profile, asking, offer?.mode.initial ?? null);
  if (!isEnforced(permissionMode, asking, mode)) {
    const asksInName = offer?.mode.choices.find((choice) => choice.id === asksIn)?.name ?? asksIn;
    const note = asksIn
      ? `In its present mode, ${name} acts without asking. To bind it, choose the mode “${asksInName}”.`
      : `${name} asks only as its own configuration says, if at all. This applies only then.`;
    return { caveat: 'not enforced', note };
  }
  if (pinnedMode === null || isEnforced(permissionMode, asking, pinnedMode)) return null;
  const note = `${name} keeps its own mode until this turn ends. Stop the turn to bind it now.`;
  return { caveat: 'from the next message', note };
}
