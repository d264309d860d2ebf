import { Bot, Eye, PencilLine, Shield, ShieldOff, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { ownModeOf } from '#contract/agent-modes';
import {
  answeringMode,
  builtinAgentId,
  permissionModes,
  type CommonPermissionMode,
  type PermissionMode,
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
import { ProfileActions } from './profile-actions';

const icons: Record<CommonPermissionMode, LucideIcon> = {
  'read-only': Eye,
  ask: Shield,
  edits: PencilLine,
  allow: ShieldOff,
};

const ownModesNote = 'In its own modes the agent decides, even about files that can run programs.';

interface PermissionPickerProps {
  readonly editor: DraftEditor;
  readonly arePermissionsPending: boolean;
}

export function PermissionPicker({
  editor,
  arePermissionsPending,
}: PermissionPickerProps): ReactNode {
  const picks = useStoreOf(ProfileActions);
  const { profile, agent } = useProfile(editor);
  const session = useSession(useStore(editor.state, ({ stored }) => stored.sessionId));
  const own = ownModeOf(agent?.modes ?? null, profile.permissionMode);
  const common = answeringMode(profile.permissionMode);
  const chosen = own?.id ?? common;
  const limit = agent && caveatOf(agent, chosen, arePermissionsPending);
  // Until the agent has listed its modes, assume that it supports all of them.
  const offered = agent?.offer?.options && agent.offer.mode.choices;
  const ownModes = (agent?.modes?.own ?? []).filter(
    ({ mode }) => offered?.some(({ id }) => id === mode) ?? true,
  );
  const entryFor = (
    id: PermissionMode,
    { label, hint }: { label: string; hint: string },
  ): MenuEntry => ({
    label,
    hint,
    isChosen: id === chosen,
    run: () => void picks.setPermissionMode(editor, id),
  });

  const grantEntries = ({ id, grants }: Session): MenuEntry[] => [
    'separator',
    { note: 'Always allowed in this session' },
    ...grants.map((grant) => ({
      label: `Revoke: ${grant.label}`,
      run: () => picks.revoke(id, grant.id),
    })),
  ];
  const entries = (): MenuEntry[] => [
    ...permissionModes.map((mode) => entryFor(mode, permissionLabels[mode])),
    ...(ownModes.length > 0 ? ['separator' as const, { note: ownModesNote }] : []),
    ...ownModes.map((mode) => entryFor(mode.id, mode)),
    ...(limit ? ['separator' as const, { note: limit.note }] : []),
    ...(session?.grants.length ? grantEntries(session) : []),
  ];

  return (
    <Picker
      icon={own ? Bot : icons[common]}
      label="Permissions"
      value={(own ?? permissionLabels[common]).label}
      caveat={limit?.caveat}
      tone={chosen === 'allow' || own?.isRisky ? 'risk' : 'plain'}
      entries={entries}
    />
  );
}

/** Explains where Holdfast cannot enforce the chosen mode: `caveat` on the button, `note` in the menu. */
function caveatOf(
  { id, name, modes, offer }: Agent,
  chosen: PermissionMode,
  isPending: boolean,
): { caveat?: string; note: string } | null {
  if (isPending) {
    const note = `${name} keeps its earlier permissions until this turn ends. Stop the turn to apply the change now.`;
    return { caveat: 'from the next message', note };
  }
  if (id === builtinAgentId || chosen === 'allow' || ownModeOf(modes, chosen)) return null;

  const canAsk =
    modes && (!offer?.options || offer.mode.choices.some((one) => one.id === modes.asking));
  if (!canAsk) {
    const note = `${name} asks for permission only if its own configuration says so. This setting applies only when the agent asks.`;
    return { caveat: 'not enforced', note };
  }
  return chosen === 'read-only' && modes.canOverruleRules
    ? null
    : { note: `Anything that ${name}’s own settings allow still runs without asking.` };
}
