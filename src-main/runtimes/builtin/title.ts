import { shortened } from '../../base/shortened';
import type { Model } from './models/model';
import { streamOnce } from './models/request';

const task =
  'Write a title of two to six words for a session that began with this message, in its language. Answer with the title alone.';

const patienceMs = 60_000;
const longestTitle = 80;

/** Asks the model for a session title. Returns null if the reply is not one short line. */
export async function titleFor(
  model: Model,
  message: string,
  unwanted: AbortSignal,
): Promise<string | null> {
  const text = `<message>\n${shortened(message, 1000)}\n</message>\n\n${task}`;
  const request = {
    prompt: [{ role: 'user' as const, content: [{ type: 'text' as const, text }] }],
  };
  const signal = AbortSignal.any([unwanted, AbortSignal.timeout(patienceMs)]);
  let reply = '';
  for await (const part of streamOnce({ ...model, effort: undefined }, request, signal)) {
    if (part.type === 'text-delta') reply += part.delta;
    if (reply.length > 2 * longestTitle) return null;
  }
  const title = reply.trim().replace(/^[#*"“\s]+|[*"”.\s]+$/g, '');
  return title && title.length <= longestTitle && !title.includes('\n') ? title : null;
}
