import { isAboutProject } from '#contract/changes';
import { isBlank, isShellCommand } from '#contract/draft';
import type { ItemBody, TranscriptItem, TurnEnding } from '#contract/transcript';
import { plainOutput } from '../../base/laid-out';
import { shortened } from '../../base/shortened';
import { crashText } from '../recovery';
import { ownOpenings } from './own-prompts';

const restorings = {
  undo: 'undid an earlier turn’s changes',
  redo: 'redid an earlier turn’s changes',
  revert: 'reverted changes',
  unsave: 'undid a save',
  unrevert: 'brought back reverted changes',
};

const briefingCharacters = 200_000;
const toolOutputCharacters = 2000;
const shellOutputCharacters = 30_000;

/**
 * Writes transcript items as text for an agent. If they do not all fit, the oldest are dropped. Output that
 * arrived after a Stop is never included.
 */
export function briefingOf(
  newestFirst: Iterable<TranscriptItem>,
  isWholeSession: boolean,
): string | null {
  const passages: string[] = [];
  let room = briefingCharacters;
  for (const { body } of newestFirst) {
    const passage = passageOf(body);
    if (!passage) continue;
    passages.unshift(shortened(passage, room));
    room -= passage.length;
    if (room <= 0) break;
  }
  if (passages.length === 0) return null;

  const what = isWholeSession
    ? 'This is the session so far, which you have not seen'
    : 'This happened in the session since your last turn';
  const heading = `${what}${room <= 0 ? ', less its beginning' : ''}.`;
  return `<context>\n${heading}\n\n${passages.join('\n\n')}\n</context>\n\n`;
}

function passageOf(body: ItemBody): string | null {
  switch (body.type) {
    case 'user': {
      if (body.isGitAction) return body.briefing ?? null;
      // An unconfirmed message may already have run. Including it would send it again, which only the user
      // may do.
      if (!body.confirmed || isBlank(body) || isShellCommand(body.text)) return null;
      const attached = body.attachments.map(({ name }) => `\n[Attached: ${name}]`).join('');
      return `User: ${body.text}${attached}`;
    }
    case 'assistant':
      return `Assistant: ${body.text}`;
    case 'tool':
      return `Tool (${body.status}): ${body.title}\n${shortened(plainOutput(body.output), toolOutputCharacters)}`;
    case 'shell': {
      const result = body.exitCode === null ? 'did not finish' : `exit code ${body.exitCode}`;
      return `$ ${body.input}\n${shortened(plainOutput(body.output), shellOutputCharacters)}\n[${result}]`;
    }
    case 'restored': {
      if (body.count === 0 || isAboutProject(body.kind)) return null;
      const more = body.count > body.paths.length ? '\n…' : '';
      const abort = body.aborted ? `aborted the ${body.aborted} and ` : '';
      return `[The user ${abort}${restorings[body.kind]} to these files, so read them again before you rely on them]\n${body.paths.join('\n')}${more}`;
    }
    case 'ending':
      return `[The turn ended: ${body.outcome}. ${whyCutShort(body)}]`;
    case 'opening':
      return body.origin === 'agent' ? `[The agent went on by itself. ${body.text}]` : null;
    default:
      return null;
  }
}

/** The message that Resume turn sends. */
export function resumeText(ending: TurnEnding | undefined): string {
  const why = ending ? ` ${whyCutShort(ending)}` : '';
  return `${ownOpenings.resume}${why} Go on with the task from where it ended. A tool call with no result may or may not have run, so check before you repeat one.`;
}

/** Agents record every unfinished turn as interrupted by the user, unless they are told otherwise. */
function whyCutShort({ outcome, text, limit }: TurnEnding): string {
  if (outcome === 'stopped') return 'The user stopped it.';
  const [cause] = text.split('\n');
  const crash = text === crashText && 'The app that runs you crashed.';
  return `${crash || (limit ? 'A usage limit was reached.' : cause)} The user did not stop it.`;
}
