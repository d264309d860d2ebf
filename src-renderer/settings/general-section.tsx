import type { ReactNode } from 'react';
import { answeringMode, permissionModes } from '#contract/profile';
import type { SettingsView } from '#contract/settings';
import { useSetup } from '../library/use-library';
import { SelectField, TextField } from '../ui/form';
import { withModifier } from '../ui/keys';
import { permissionLabels } from '../ui/permission-labels';
import { useSettingsForm } from './use-settings';

const choicesOf = (names: Record<string, string>) =>
  Object.entries(names).map(([id, name]) => ({ id, name }));

const switches = [
  {
    key: 'notifications',
    label: 'Notifications',
    hint: 'When a turn finishes or waits for you, and Holdfast is not in front.',
  },
  { key: 'sound', label: 'Sound', hint: 'Plays the system’s alert sound at those same moments.' },
  {
    key: 'resumeAfterLimit',
    label: 'Resume after a usage limit',
    hint: 'A turn that reaches a limit goes on by itself when the limit resets.',
  },
  {
    key: 'keepRunning',
    label: 'Keep running with no window',
    hint: 'Closing the last window leaves work running, without asking.',
  },
] as const;

export function GeneralSection({ view }: { view: SettingsView }): ReactNode {
  const { theme, sendKey, defaults } = useSetup();
  const { set, problem } = useSettingsForm();
  const permissionMode = answeringMode(defaults.permissionMode);

  return (
    <>
      {problem}
      <SelectField
        label="Theme"
        choices={choicesOf({ system: 'Like the system', light: 'Light', dark: 'Dark' })}
        value={theme}
        onChange={({ currentTarget }) => void set(['theme'], currentTarget.value)}
      />
      <SelectField
        label="Send with"
        choices={choicesOf({ enter: 'Enter', 'mod-enter': withModifier('Enter') })}
        value={sendKey}
        onChange={({ currentTarget }) => void set(['sendKey'], currentTarget.value)}
      />
      <SelectField
        label="Permissions in new sessions"
        hint={`${permissionLabels[permissionMode].hint}. For an external agent, this applies only when the agent asks.`}
        choices={permissionModes.map((id) => ({ id, name: permissionLabels[id].label }))}
        value={permissionMode}
        onChange={({ currentTarget }) => void set(['permissionMode'], currentTarget.value)}
      />
      {switches.map(({ key, label, hint }) => (
        <SelectField
          key={key}
          label={label}
          hint={hint}
          choices={choicesOf({ true: 'On', false: 'Off' })}
          value={String(view[key])}
          onChange={({ currentTarget }) => void set([key], currentTarget.value === 'true')}
        />
      ))}
      <TextField
        label="Editor"
        hint="The command that Open in editor runs, such as code or zed. Leave it empty to let Holdfast find an editor."
        defaultValue={view.editor}
        onChange={({ currentTarget }) =>
          void set(['editor'], currentTarget.value.trim() || undefined)
        }
      />
    </>
  );
}
