import { Bot, ChevronDown, Plug, Shield, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { permissionModes, type PermissionMode } from '#contract/profile';
import { InstallButton } from '../settings/install-button';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { useMenu, type MenuEntry } from '../ui/menu';
import { useSetup, useStores } from '../use-stores';
import type { DraftEditor } from './draft-editor';
import { useProfile } from './use-profile';

export const permissionLabels: Record<PermissionMode, { label: string; hint: string }> = {
  'read-only': { label: 'Read only', hint: 'Reject all but reading in the workspace' },
  ask: { label: 'Ask', hint: 'Ask before anything but reading in the workspace' },
  edits: { label: 'Allow edits', hint: 'Also allow edits in the workspace' },
  allow: { label: 'Allow all', hint: 'Allow everything without asking' },
};

const permissionNote = 'This applies only when the agent asks. Some agents never do.';

const offered = [
  ['model', 'Model'],
  ['mode', 'Mode'],
  ['effort', 'Effort'],
] as const;

export function ProfilePickers({ editor }: { editor: DraftEditor }): ReactNode {
  const { connection, commands } = useStores();
  const { agents, defaults } = useSetup();
  const { profile, agent, change } = useProfile(editor);

  const agentEntries = (): MenuEntry[] => [
    ...agents.map(({ id, name, found }) => ({
      label: name,
      hint: found === false ? 'Not installed' : null,
      isChosen: id === profile.agent,
      run: () =>
        id !== profile.agent && change({ agent: id, model: null, mode: null, effort: null }),
    })),
    'separator',
    { label: 'Look again', run: () => void connection.once('findAgents', {}) },
    { label: 'Add an agent…', run: commands.settings },
  ];
  const permissionEntries = (): MenuEntry[] => [
    ...permissionModes.map((permissionMode) => ({
      ...permissionLabels[permissionMode],
      isChosen: permissionMode === profile.permissionMode,
      run: () => change({ permissionMode }),
    })),
    'separator',
    { note: permissionNote },
  ];
  const servers = defaults.mcpServers.filter((name) => profile.mcpServers.includes(name));
  const serverEntries = (): MenuEntry[] =>
    defaults.mcpServers.map((name) => {
      const isOn = servers.includes(name);
      const mcpServers = isOn ? servers.filter((other) => other !== name) : [...servers, name];
      return { label: name, isOn, run: () => change({ mcpServers }) };
    });

  return (
    <>
      <Picker
        icon={Bot}
        label="Agent"
        value={agent?.name ?? profile.agent ?? 'Choose an agent'}
        entries={agentEntries}
      />
      {offered.map(([aspect, label]) => {
        const { choices = [], initial } = agent?.offer?.[aspect] ?? {};
        const current = profile[aspect] ?? initial;
        const entries = (): MenuEntry[] =>
          choices.map(({ id, name, description }) => ({
            label: name,
            hint: description,
            isChosen: id === current,
            run: () => change({ [aspect]: id }),
          }));
        const value = choices.find(({ id }) => id === current)?.name ?? current ?? label;
        return (
          choices.length > 0 && (
            <Picker key={aspect} label={label} value={value} entries={entries} />
          )
        );
      })}
      <Picker
        icon={Shield}
        label="Permissions"
        value={permissionLabels[profile.permissionMode].label}
        entries={permissionEntries}
      />
      {defaults.mcpServers.length > 0 && (
        <Picker
          icon={Plug}
          label="MCP servers"
          value={`${servers.length} on`}
          entries={serverEntries}
        />
      )}
    </>
  );
}

export function InstallOffer({ editor }: { editor: DraftEditor }): ReactNode {
  const { agent } = useProfile(editor);
  if (agent?.found !== false || !agent.installCommand) return null;
  return (
    <Callout tone="info" actions={<InstallButton agentId={agent.id} />}>
      <p>{agent.name} is not installed. This command installs it:</p>
      <p className="verbatim">{agent.installCommand}</p>
    </Callout>
  );
}

interface PickerProps {
  readonly icon?: LucideIcon;
  readonly label: string;
  readonly value: string;
  readonly entries: () => readonly MenuEntry[];
}

function Picker({ icon: Icon, label, value, entries }: PickerProps): ReactNode {
  const { trigger, popup } = useMenu(label, entries);
  return (
    <>
      <Button look="quiet" aria-label={`${label}: ${value}`} title={label} {...trigger}>
        {Icon && <Icon className="size-3.5" />}
        <span className="max-w-36 truncate">{value}</span>
        <ChevronDown className="-ml-0.5 size-3" />
      </Button>
      {popup}
    </>
  );
}
