import { isBlank, isShellCommand } from '#contract/draft';
import type { ItemBody } from '#contract/transcript';
import { shortened } from '../base/shortened';
import type { Journal } from '../transcript/journal';

const briefingCharacters = 200_000;
const toolOutputCharacters = 2000;
const shellOutputCharacters = 30_000;

/**
 * What an agent has missed: the whole transcript if it has seen none of it, and otherwise the
 * commands that the user ran since. Quarantined output is never part of it.
 */
export function briefingFor(journal: Journal, sessionId: string, seen: number): string | null {
  const passages: string[] = [];
  let room = briefingCharacters;
  for (const { body } of journal.newestFirst(sessionId, seen)) {
    const passage = seen === 0 || body.type === 'shell' ? passageOf(body) : null;
    if (!passage) continue;
    passages.unshift(shortened(passage, room));
    room -= passage.length;
    if (room <= 0) break;
  }
  if (passages.length === 0) return null;

  const heading =
    seen === 0
      ? `This is the session so far, which you have not seen${room <= 0 ? ', less its beginning' : ''}.`
      : 'The user ran these commands since your last turn.';
  return `<context>\n${heading}\n\n${passages.join('\n\n')}\n</context>\n\n`;
}

function passageOf(body: ItemBody): string | null {
  switch (body.type) {
    case 'user': {
      if (isBlank(body) || isShellCommand(body.text)) return null;
      const attached = body.attachments.map(({ name }) => `\n[Attached: ${name}]`).join('');
      return `User: ${body.text}${attached}`;
    }
    case 'assistant':
      return `Assistant: ${body.text}`;
    case 'tool':
      return `Tool (${body.status}): ${body.title}\n${shortened(body.output, toolOutputCharacters)}`;
    case 'shell': {
      const result = body.exitCode === null ? 'did not finish' : `exit code ${body.exitCode}`;
      return `$ ${body.input}\n${shortened(body.output, shellOutputCharacters)}\n[${result}]`;
    }
    case 'ending':
      return `[The turn ended: ${body.outcome}]`;
    default:
      return null;
  }
}
