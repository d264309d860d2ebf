import type { Choice } from '#contract/session';

/** Holdfast's slash commands. An agent's command with the same name takes precedence. */
export const ownCommands = [
  { id: 'undo', name: 'undo', description: 'Undo the last turn’s changes' },
  { id: 'rewind', name: 'rewind', description: 'Rewind to the last message' },
] as const;

export type OwnCommand = (typeof ownCommands)[number];

export function ownCommandsBeside(agentCommands: readonly Choice[]): OwnCommand[] {
  return ownCommands.filter((own) => !agentCommands.some(({ name }) => name === own.name));
}
