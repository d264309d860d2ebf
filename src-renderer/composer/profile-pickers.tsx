import { Bot, ChevronDown, Plug, Shield, type LucideIcon } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { builtinAgentId, permissionModes } from '#contract/profile';
import { useStoreOf } from '../base/use-store-of';
import { SetupStore } from '../library/setup-store';
import { useSetup } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { useMenu } from '../ui/menu';
import type { MenuEntry } from '../ui/menu-entry';
import { permissionLabels } from '../ui/permission-labels';
import type { DraftEditor } from './draft-editor';
import { useProfile } from './use-profile';

const permissionNote = 'This applies only when the agent asks. Some agents never do.';

const offered = [
  ['model', 'Model'],
  ['mode', 'Mode'],
  ['effort', 'Effort'],
] as const;

export const ProfilePickers = memo(function ProfilePickers({
  editor,
}: {
  editor: DraftEditor;
}): ReactNode {
  const setup = useStoreOf(SetupStore);
  const overlays = useStoreOf(Overlays);
  const { agents, defaults } = useSetup();
  const { profile, agent, change, chooseAgent, isFound } = useProfile(editor);
  const { workspaceId } = editor.stored;

  const agentEntries = (): MenuEntry[] => [
    ...agents.map((one) => ({
      label: one.name,
      hint:
        isFound(one) === false
          ? one.id === builtinAgentId
            ? 'Needs a model'
            : 'Not installed'
          : null,
      isChosen: one.id === profile.agent,
      run: () => chooseAgent(one.id),
    })),
    'separator',
    {
      label: 'Look again',
      run: () => setup.findAgents(workspaceId),
    },
    { label: 'Add an agent…', run: () => overlays.open({ kind: 'settings', section: 'agents' }) },
  ];
  const permissionEntries = (): MenuEntry[] => [
    ...permissionModes.map((permissionMode) => ({
      ...permissionLabels[permissionMode],
      isChosen: permissionMode === profile.permissionMode,
      run: () => change({ permissionMode }),
    })),
    ...(profile.agent === builtinAgentId ? [] : ['separator' as const, { note: permissionNote }]),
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
          value={`${servers.length} MCP`}
          entries={serverEntries}
        />
      )}
    </>
  );
});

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
        {Icon && <Icon className="size-3.5 max-lg:hidden" />}
        <span className="max-w-36 truncate">{value}</span>
        <ChevronDown className="-ml-0.5 size-3 max-lg:hidden" />
      </Button>
      {popup}
    </>
  );
}
