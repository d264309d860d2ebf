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
import { Picker } from './picker';
import { Picks } from './profile-actions';

/** Starting an agent is not worth it for a stray key, or for a paste that is sent at once. */
const typingMs = 600;

const mainLooks: Record<MainOption, { name: string; icon: LucideIcon }> = {
  model: { name: 'Model', icon: Cpu },
  mode: { name: 'Mode', icon: Compass },
  effort: { name: 'Effort', icon: Gauge },
};

/** A picker for every option that the agent lists. Its switches share one. */
export function OptionPickers({ editor }: { editor: DraftEditor }): ReactNode {
  const picks = useStoreOf(Picks);
  const { profile, agent, isFound } = useProfile(editor);
  const inquiry = useStore(picks.inquiries, (all) => all[agent?.id ?? '']);
  const hasText = useStore(editor.state, ({ content }) => !isBlank(content));
  const unheardId = agent && !agent.offer?.options && isFound(agent) !== false ? agent.id : null;
  const isAtHand = !!agent && isFound(agent) === true;

  useEffect(() => {
    if (!unheardId || !hasText || !isAtHand) return undefined;
    const timer = setTimeout(() => void picks.learnOffer(editor, unheardId, false), typingMs);
    return () => clearTimeout(timer);
  }, [picks, editor, unheardId, hasText, isAtHand]);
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
        // Until the agent has been heard, the two that nearly all have stand ready, and ask it.
        const standsReady = id === 'model' || (id === 'mode' && modes?.others.length !== 0);
        if (choices.length === 0 && !(unheardId && standsReady)) return null;
        const current = valueOf(option);
        const value = choices.find((choice) => choice.id === current)?.name ?? current ?? 'Default';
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
            value={value}
            face={/^default\b/i.test(value) ? name : value}
            tone={current === 'plan' ? 'set' : 'plain'}
            entries={entries}
            onOpen={() => unheardId && void picks.learnOffer(editor, unheardId, true)}
          />
        );
      })}
      {switches.length > 0 && (
        <Picker
          icon={SlidersHorizontal}
          label="Options"
          value={on.map(({ name }) => name).join(', ') || 'All off'}
          face={on.length > 0 ? undefined : ''}
          tone={on.length > 0 ? 'set' : 'plain'}
          entries={switchEntries}
        />
      )}
    </>
  );
}

/** The Permissions picker sets a known agent's other modes, so here they are all one choice. */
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
