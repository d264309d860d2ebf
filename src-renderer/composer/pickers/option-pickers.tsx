import { Compass, Cpu, Gauge, SlidersHorizontal, type LucideIcon } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { AgentModes } from '#contract/agent-modes';
import { isBlank } from '#contract/draft';
import { choiceIn, mainOptions, type MainOption } from '#contract/profile';
import type { OfferedChoices, OfferedOption } from '#contract/settings';
import { useStoreOf } from '../../base/use-store-of';
import type { MenuEntry } from '../../ui/menu-entry';
import type { DraftEditor } from '../draft-editor';
import { useProfile } from '../use-profile';
import { modelBehind } from './default-model';
import { Picker } from './picker';
import { ProfileActions } from './profile-actions';

/** Typing starts the agent to fetch its options. The delay skips stray keys and pastes sent at once. */
const typingMs = 600;

const mainLooks: Record<MainOption, { name: string; icon: LucideIcon }> = {
  model: { name: 'Model', icon: Cpu },
  mode: { name: 'Mode', icon: Compass },
  effort: { name: 'Effort', icon: Gauge },
};

/** Shows a picker for each of the agent's options. All on/off options share one picker. */
export function OptionPickers({ editor }: { editor: DraftEditor }): ReactNode {
  const picks = useStoreOf(ProfileActions);
  const { profile, agent, isFound } = useProfile(editor);
  const inquiry = useStore(picks.inquiries, (all) => all[agent?.id ?? '']);
  const hasText = useStore(editor.state, ({ content }) => !isBlank(content));
  const unqueriedId = agent && !agent.offer?.options && isFound(agent) !== false ? agent.id : null;
  const isInstalled = !!agent && isFound(agent) === true;

  useEffect(() => {
    if (!unqueriedId || !hasText || !isInstalled) return undefined;
    const timer = setTimeout(
      () => void picks.fetchAgentOptions(editor, unqueriedId, false),
      typingMs,
    );
    return () => clearTimeout(timer);
  }, [picks, editor, unqueriedId, hasText, isInstalled]);
  if (!agent) return null;

  const { offer, modes } = agent;
  const main = mainOptions.map((id) => ({
    id,
    ...mainLooks[id],
    choices: [],
    initial: null,
    ...(id === 'mode' && modes ? withoutPermissionModes(offer?.mode, modes) : offer?.[id]),
  }));
  const further = (offer?.options ?? []).map((option) => ({ ...option, icon: SlidersHorizontal }));
  const switches = further.filter(({ isSwitch }) => isSwitch);
  const valueOf = ({ id, initial }: Pick<OfferedOption, 'id' | 'initial'>): string | null =>
    id === 'mode' && modes && !modes.others.includes(profile.mode ?? '')
      ? initial
      : (choiceIn(profile, id) ?? initial);
  const choose = (key: string, value: string) => (): void =>
    picks.choose(editor, agent.id, key, value);

  const on = switches.filter((option) => valueOf(option) === 'true');
  const switchEntries = (): MenuEntry[] =>
    switches.map((option) => {
      const isOn = on.includes(option);
      return {
        label: option.name,
        hint: option.description,
        isOn,
        run: choose(option.id, String(!isOn)),
      };
    });

  return (
    <>
      {[...main, ...further.filter(({ isSwitch }) => !isSwitch)].map((option) => {
        const { id, name, icon, choices } = option;
        // Until the options are known, show Model and Mode anyway. Opening either one queries the agent.
        const isPlaceholder = id === 'model' || (id === 'mode' && modes?.others.length !== 0);
        if (choices.length === 0 && !(unqueriedId && isPlaceholder)) return null;
        const current = valueOf(option);
        const chosen = choices.find((choice) => choice.id === current);
        const value = chosen?.name ?? current ?? 'Default';
        const isDefault = /^default\b/i.test(value);
        const model = id === 'model' && isDefault && chosen ? modelBehind(chosen, choices) : null;
        const defaultCaption = id === 'model' || id === 'effort' ? `Default ${id}` : name;
        const entries = (): MenuEntry[] =>
          choices.length === 0
            ? [{ note: inquiry?.problem ?? `Asking ${agent.name}…` }]
            : choices.map((choice) => ({
                label: choice.name,
                hint: choice.description,
                isChosen: choice.id === current,
                run: choose(id, choice.id),
              }));
        return (
          <Picker
            key={id}
            icon={icon}
            label={name}
            value={model ? `${model} (default)` : value}
            caption={model ?? (isDefault ? defaultCaption : value)}
            tone={current === 'plan' ? 'set' : 'plain'}
            entries={entries}
            onOpen={() => unqueriedId && void picks.fetchAgentOptions(editor, unqueriedId, true)}
          />
        );
      })}
      {switches.length > 0 && (
        <Picker
          icon={SlidersHorizontal}
          label="Options"
          value={on.map(({ name }) => name).join(', ') || 'All off'}
          caption={on.length > 0 ? undefined : ''}
          tone={on.length > 0 ? 'set' : 'plain'}
          entries={switchEntries}
        />
      )}
    </>
  );
}

/** The Permissions picker controls the permission modes, so the Mode picker merges them into Default. */
function withoutPermissionModes(
  offered: OfferedChoices | undefined,
  { asking, others }: AgentModes,
): OfferedChoices {
  const kept = offered?.choices.filter(({ id }) => others.includes(id)) ?? [];
  const usual = { id: asking, name: 'Default', description: 'Work as Permissions allows' };
  return {
    choices: kept.length > 0 ? [usual, ...kept] : [],
    initial: kept.length > 0 ? asking : null,
  };
}
