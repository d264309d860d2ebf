import type { ItemBody, TranscriptItem } from '#contract/transcript';

/** These can follow a turn's ending without being new work of an agent. */
const asides: readonly ItemBody['type'][] = [
  'quarantine',
  'withdrawn',
  'notice',
  'changes',
  'restored',
  'task',
];

/**
 * The ending of the last turn that an agent ran, if that turn was cut short. A turn whose message may
 * never have arrived is not resumable, because the agent might have no task to go on with.
 */
export function resumableEnding(items: readonly TranscriptItem[]): TranscriptItem | undefined {
  const shellTurns = new Set(
    items.flatMap(({ turnId, body }) => (body.type === 'shell' ? turnId : [])),
  );
  const last = items.findLast(
    ({ turnId, body }) => !asides.includes(body.type) && !shellTurns.has(turnId),
  );
  const isInDoubt = items.some(
    ({ turnId, body }) =>
      turnId === last?.turnId && body.type === 'user' && !body.isSteered && !body.confirmed,
  );
  return last?.body.type === 'ending' && !isInDoubt ? last : undefined;
}
