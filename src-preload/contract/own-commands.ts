import { builtinAgentId } from './profile';
import type { Choice } from './session';
import type { Agent } from './settings';

/** Holdfast's slash commands. An agent's command with the same name takes precedence. */
export const ownCommands = [
  { id: 'undo', name: 'undo', description: 'Undo the last turn’s changes' },
  { id: 'rewind', name: 'rewind', description: 'Rewind to the last message' },
] as const;

export type OwnCommand = (typeof ownCommands)[number];

function ownCommandsBeside(agentCommands: readonly Choice[]): OwnCommand[] {
  return ownCommands.filter((own) => !agentCommands.some(({ name }) => name === own.name));
}

export function ownCommandIn(text: string, agent?: Agent): OwnCommand | undefined {
  const offered = ownCommandsBeside(agent?.offer?.commands ?? []);
  return offered.find(({ name }) => text.trim() === `/${name}`);
}

/** This one replaces an agent's command of the same name, which would enter the session and wait its turn. */
export const asideCommand = {
  id: 'btw',
  name: 'btw',
  description: 'Ask aside, without disturbing the session',
} as const;

/** The question is answered by a copy of the agent, which Read only must keep from changing anything. */
export function canAnswerAside({ id, modes }: Agent): boolean {
  return id === builtinAgentId || modes !== null;
}

/** The text after `/btw`, or null if the message does not start with that command. */
export function asideQuestionIn(text: string): string | null {
  const [word = ''] = text.split(/\s/, 1);
  return word === `/${asideCommand.name}` ? text.slice(word.length).trim() : null;
}

/** The name of the command in a message that Holdfast runs itself, or null if the agent gets the message. */
export function ownCommandNameIn(text: string, agent?: Agent): string | null {
  if (asideQuestionIn(text) !== null) {
    const hasSameName = agent?.offer?.commands?.some(({ name }) => name === asideCommand.name);
    return agent && !canAnswerAside(agent) && hasSameName ? null : asideCommand.name;
  }
  return ownCommandIn(text, agent)?.name ?? null;
}

/** What `/` offers in a session: the agent's commands, and then Holdfast's. */
export function commandsInSession(agentCommands: readonly Choice[], agent?: Agent): Choice[] {
  const all = [...agentCommands, ...ownCommandsBeside(agentCommands)];
  if (!agent || !canAnswerAside(agent)) return all;
  return [...all.filter(({ name }) => name !== asideCommand.name), asideCommand];
}
