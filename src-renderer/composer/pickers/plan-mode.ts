import { choiceIn, resolveProfile, type ResolvedProfile } from '#contract/profile';
import type { Agent } from '#contract/settings';
import type { Library } from '../../library/library';
import type { SetupStore } from '../../library/setup-store';
import type { Navigation } from '../../navigation/navigation';
import type { Toasts } from '../../ui/toasts';
import type { Editors } from '../editors';
import type { ProfileActions } from './profile-actions';

const plan = 'plan';

export interface PlanParts {
  readonly navigation: Navigation;
  readonly editors: Editors;
  readonly library: Library;
  readonly setup: SetupStore;
  readonly picks: ProfileActions;
  readonly toasts: Toasts;
}

export async function togglePlan({
  navigation,
  editors,
  library,
  setup,
  picks,
  toasts,
}: PlanParts): Promise<void> {
  const editor = editors.find(navigation.draft?.id);
  const { defaults } = setup.state.getState() ?? {};
  if (!editor || !defaults) return;
  const session = library.state.getState().sessions.get(editor.stored.sessionId ?? '');
  const profile = resolveProfile(editor.content.profile, session, defaults);
  const findAgent = (): Agent | undefined =>
    setup.state.getState()?.agents.find(({ id }) => id === profile.agent);

  let agent = findAgent();
  if (agent && !agent.offer?.options && !planToggle(agent, profile)) {
    await picks.fetchAgentOptions(editor, agent.id, true);
    agent = findAgent();
  }
  const toggle = agent && planToggle(agent, profile);
  if (agent && toggle) picks.choose(editor, agent.id, toggle.key, toggle.value);
  else toasts.show(`${agent?.name ?? 'This agent'} has no Plan mode.`);
}

/** Returns the choice that turns Plan on or off. Most agents have Plan as a mode, and Codex as an option. */
function planToggle(
  { modes, offer }: Agent,
  profile: ResolvedProfile,
): { key: string; value: string } | null {
  if (modes?.others.includes(plan)) {
    return { key: 'mode', value: profile.mode === plan ? modes.asking : plan };
  }
  const options = offer ? [{ id: 'mode', ...offer.mode }, ...(offer.options ?? [])] : [];
  const option = options.find(({ choices }) => choices.some(({ id }) => id === plan));
  if (!option) return null;
  const { id: key, initial, choices } = option;
  if ((choiceIn(profile, key) ?? initial) !== plan) return { key, value: plan };
  const usual = [initial, ...choices.map(({ id }) => id)].find((id) => id && id !== plan);
  return usual ? { key, value: usual } : null;
}
