// The first words of the prompts that Holdfast itself writes, either in place of a user's message
// or in front of one.

export const ownOpenings = {
  briefing: '<context>',
  resume: 'The last turn was cut short.',
  fix: 'The project’s check fails.',
} as const;

/**
 * Whether a title quotes one of Holdfast's prompts. Some agents title a session with the start of
 * its prompt, which would then tell the user nothing.
 */
export function quotesOwnPrompt(title: string): boolean {
  return Object.values(ownOpenings).some((opening) => title.trimStart().startsWith(opening));
}
