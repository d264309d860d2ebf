import type { Choice } from '#contract/session';

/**
 * Names the model that an agent's Default choice stands for. Claude Code (claude-agent-acp 0.117) gives that
 * model's name, without its version, as the choice's description. Returns null if the agent does not say.
 */
export function modelBehind({ description }: Choice, choices: readonly Choice[]): string | null {
  if (!description) return null;
  const [match, another] = choices.filter(({ name }) => `${name} `.startsWith(`${description} `));
  if (match) return another ? description : match.name;
  // A model that is not listed is given by its id. Anything longer is a sentence about the choice.
  return /\s/.test(description) ? null : description;
}
