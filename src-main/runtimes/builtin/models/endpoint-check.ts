import { z } from 'zod';
import { Refused } from '#contract/reply';
import type { ListedModel } from '#contract/settings';
import type { BlobStore } from '../../../attachments/blob-store';
import type { ProcessScope } from '../../../hosts/processes/process-scope';
import type { Providers } from '../../../settings/providers';
import { currentSystem, systemText } from '../system-context';
import { ownTools } from '../tools/own-tools';
import { loadedSizes } from './local-servers';
import { probeLocalServer, openEndpoint, openModel } from './model';
import { ModelError } from './model-error';
import { isOutput, streamOnce, type ModelRequest } from './request';
import { fetchFrom, headersFor } from './transport';

const patienceMs = 15_000;

/** Servers report the context window under different field names, or not at all. */
const size = z.int().positive().optional().catch(undefined);
const listing = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      context_length: size,
      context_window: size,
      max_input_tokens: size,
      max_model_len: size,
    }),
  ),
});

export async function listModels(providers: Providers, providerId: string): Promise<ListedModel[]> {
  const endpoint = await openEndpoint(providers, providerId);
  const url = `${endpoint.baseUrl}/models${endpoint.api === 'anthropic' ? '?limit=1000' : ''}`;
  const refusal = (cause: unknown): Refused =>
    new Refused('unavailable', new ModelError(cause, { endpoint }).message);

  const signal = AbortSignal.timeout(patienceMs);
  const response = await fetchFrom(endpoint, url, { headers: headersFor(endpoint), signal }).catch(
    (error: unknown) => {
      throw refusal(signal.aborted ? new Error('CONNECT_TIMEOUT') : error);
    },
  );
  if (!response.ok) {
    throw refusal({ statusCode: response.status, responseBody: await response.text() });
  }
  const { data } = listing.safeParse(await response.json().catch(() => null));
  if (!data) throw refusal({ statusCode: 404, message: 'Its answer is not a list of models.' });

  const loaded = await loadedSizes(endpoint, signal);
  return data.data.map(({ id, ...sizes }) => ({
    id: id.replace(/^models\//, ''),
    contextWindow: loaded?.sizes.get(id) ?? Object.values(sizes).find(Boolean),
  }));
}

/** Tests a model with a request like a real turn's, and disconnects at the first output. No tool runs. */
export async function testModel(
  { providers, blobs }: { readonly providers: Providers; readonly blobs: BlobStore },
  scope: ProcessScope,
  name: string,
): Promise<void> {
  const model = await openModel(providers, { model: name, effort: null });
  const { signal } = new AbortController();
  const nobody = { emit: () => undefined, ask: () => Promise.resolve(null) };
  const request: ModelRequest = {
    prompt: [
      { role: 'system', content: systemText(await currentSystem(scope.folder, 'read-only')) },
      { role: 'user', content: [{ type: 'text', text: 'Say OK.' }] },
    ],
    tools: ownTools(scope, nobody, blobs, () => ({})).map(({ definition }) => definition),
  };
  try {
    await probeLocalServer(model, signal);
    for await (const part of streamOnce(model, request, signal)) if (isOutput(part)) return;
  } catch (error) {
    throw error instanceof ModelError ? new Refused('unavailable', error.message) : error;
  }
}
