import { z } from 'zod';
import { Refused } from '#contract/reply';
import type { ListedModel } from '#contract/settings';
import type { Endpoint, Providers } from '../../settings/providers';
import { openModel } from './model';
import { ModelError } from './model-error';
import { isOutput, streamOnce } from './request';

const patienceMs = 15_000;

/** Each kind of server has its own name for the context window, if it tells at all. */
const size = z.int().positive().optional().catch(undefined);
const listing = z.object({
  data: z.array(
    z.object({ id: z.string(), context_length: size, max_input_tokens: size, max_model_len: size }),
  ),
});

export async function listModels(endpoint: Endpoint): Promise<ListedModel[]> {
  const { api, baseUrl, key } = endpoint;
  const headers: Record<string, string> =
    api === 'anthropic'
      ? { 'anthropic-version': '2023-06-01', 'x-api-key': key ?? '' }
      : { ...(key && { authorization: `Bearer ${key}` }) };
  const url = `${baseUrl}/models${api === 'anthropic' ? '?limit=1000' : ''}`;
  const refusal = (cause: unknown): Refused =>
    new Refused('unavailable', new ModelError(cause, endpoint, null).message);

  const signal = AbortSignal.timeout(patienceMs);
  const response = await fetch(url, { headers, signal }).catch((error: unknown) => {
    throw refusal(signal.aborted ? new Error('CONNECT_TIMEOUT') : error);
  });
  if (!response.ok) throw refusal({ statusCode: response.status, message: response.statusText });
  const { data } = listing.safeParse(await response.json().catch(() => null));
  if (!data) throw refusal({ statusCode: 404, message: 'Its answer is not a list of models.' });

  return data.data.map((model) => ({
    id: model.id,
    contextWindow: model.context_length ?? model.max_input_tokens ?? model.max_model_len,
  }));
}

/** Makes a real request, and hangs up at its first output. Some servers list models for anyone. */
export async function testModel(providers: Providers, name: string): Promise<void> {
  const model = await openModel(providers, { model: name, effort: null });
  const prompt = [{ role: 'user' as const, content: [{ type: 'text' as const, text: 'Say OK.' }] }];
  try {
    for await (const part of streamOnce(model, { prompt }, new AbortController().signal)) {
      if (isOutput(part)) return;
    }
  } catch (error) {
    throw error instanceof ModelError ? new Refused('unavailable', error.message) : error;
  }
}
