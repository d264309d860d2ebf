import type { Offer } from '#contract/settings';
import type { Providers } from '../../settings/providers';

export const efforts = ['low', 'medium', 'high'] as const;
export const compactCommand = 'compact';

/** The Composer's choices for the built-in agent, which come from the settings. */
export function builtinOffer(providers: Providers): Offer {
  const levels = ['default', ...efforts].map((id) => ({
    id,
    name: `${id.charAt(0).toUpperCase()}${id.slice(1)} effort`,
  }));
  const description = 'Summarize the earlier turns, to make room in the context';
  return {
    model: { choices: providers.models(), initial: providers.defaultModel() },
    mode: { choices: [], initial: null },
    effort: { choices: levels, initial: 'default' },
    options: [],
    commands: [{ id: compactCommand, name: compactCommand, description }],
  };
}
