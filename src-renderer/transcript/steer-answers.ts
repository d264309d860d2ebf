import type { ItemBody, TranscriptItem } from '#contract/transcript';

/**
 * Finds the agent's first words after each steered message reached its model. A steer is listed where it was
 * sent, so the rest of a response that was already under way comes between the steer and its answer.
 */
export function answersToSteers(turn: readonly TranscriptItem[]): Set<TranscriptItem> {
  const said = turn.filter(({ body }) => isSpeech(body) || ['user', 'tool'].includes(body.type));
  const answers = new Set<TranscriptItem>();
  for (const [index, { body }] of said.entries()) {
    if (body.type !== 'user' || !body.isSteered) continue;
    const previous = said.slice(0, index).findLast((item) => item.body.type !== 'user');
    const later = said.slice(index + 1).filter((item) => item.body.type !== 'user');
    const underWay = messageIdOf(body.waitsForResponse ? later[0] : previous);

    let at = 0;
    while (underWay !== undefined && messageIdOf(later[at]) === underWay) at++;
    while (at < later.length && later[at]?.body.type !== 'assistant') at++;
    for (let item; (item = later[at]) && isSpeech(item.body); at++) {
      if (item.body.type === 'assistant') answers.add(item);
    }
  }
  return answers;
}

function isSpeech({ type }: ItemBody): boolean {
  return type === 'assistant' || type === 'thought';
}

function messageIdOf(item: TranscriptItem | undefined): string | undefined {
  return item && 'messageId' in item.body ? item.body.messageId : undefined;
}
