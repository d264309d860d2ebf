import { Bot, Plug } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { builtinAgentId } from '#contract/profile';
import { useStoreOf } from '../../base/use-store-of';
import { SetupStore } from '../../library/setup-store';
import { useSetup } from '../../library/use-library';
import { Overlays } from '../../navigation/overlays';
import type { MenuEntry } from '../../ui/menu-entry';
import type { DraftEditor } from '../draft-editor';
import { useProfile } from '../use-profile';
import { OptionPickers } from './option-pickers';
import { PermissionPicker } from './permission-picker';
import { Picker } from './picker';
import { ProfileActions } from './profile-actions';

interface PickersProps {
  readonly editor: DraftEditor;
  readonly arePermissionsPending: boolean;
}

export const ProfilePickers = memo(function ProfilePickers({
  editor,
  arePermissionsPending,
}: PickersProps): ReactNode {
  return (
    <>
      <AgentPicker editor={editor} />
      <OptionPickers editor={editor} />
      <ServerPicker editor={editor} />
      <PermissionPicker editor={editor} arePermissionsPending={arePermissionsPending} />
    </>
  );
});

function AgentPicker({ editor }: { editor: DraftEditor }): ReactNode {
  const setup = useStoreOf(SetupStore);
  const overlays = useStoreOf(Overlays);
  const picks = useStoreOf(ProfileActions);
  const { agents } = useSetup();
  const { profile, agent, chooseAgent, isFound } = useProfile(editor);

  const entries = (): MenuEntry[] => [
    ...agents.map((one) => ({
      label: one.name,
      hint:
        isFound(one) === false
          ? one.id === builtinAgentId
            ? 'Needs a model'
            : 'Not installed'
          : null,
      isChosen: one.id === profile.agent,
      run(): void {
        chooseAgent(one.id);
        if (isFound(one) && !one.offer?.options) {
          void picks.fetchAgentOptions(editor, one.id, false);
        }
      },
    })),
    'separator',
    { label: 'Look again', run: () => setup.findAgents(editor.stored.workspaceId) },
    { label: 'Add an agent…', run: () => overlays.open({ kind: 'settings', section: 'agents' }) },
  ];
  const value = agent?.name ?? profile.agent ?? 'Choose an agent';
  return <Picker icon={Bot} label="Agent" tone="lead" value={value} entries={entries} />;
}

function ServerPicker({ editor }: { editor: DraftEditor }): ReactNode {
  const all = useSetup().defaults.mcpServers;
  const { profile, agent, change } = useProfile(editor);
  const servers = all.filter((name) => !agent?.ignoresMcp && profile.mcpServers.includes(name));
  const entries = (): MenuEntry[] =>
    agent?.ignoresMcp
      ? [{ note: `${agent.name} does not use MCP servers.` }]
      : all.map((name) => {
          const isOn = servers.includes(name);
          const mcpServers = isOn ? servers.filter((other) => other !== name) : [...servers, name];
          return { label: name, isOn, run: () => change({ mcpServers }) };
        });
  if (all.length === 0) return null;
  return (
    <Picker icon={Plug} label="MCP servers" value={`${servers.length} MCP`} entries={entries} />
  );
}
