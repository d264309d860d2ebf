import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { ResolvedProfile } from '#contract/profile';
import type { Endpoint, Providers } from '../../settings/providers';
import { efforts } from './offer';

const assumedContextWindow = 128_000;

const clients = {
  anthropic: () => import('@ai-sdk/anthropic'),
  openai: () => import('@ai-sdk/openai-compatible'),
};

export interface Model {
  /** As `provider/model`. */
  readonly name: string;
  readonly endpoint: Endpoint;
  /** As its provider knows it. */
  readonly id: string;
  readonly connect: (through: typeof fetch) => LanguageModelV4;
  readonly contextWindow: number;
  readonly effort: (typeof efforts)[number] | undefined;
  acceptsImages: boolean;
}

export async function openModel(
  providers: Providers,
  profile: Pick<ResolvedProfile, 'model' | 'effort'>,
): Promise<Model> {
  const name = profile.model ?? providers.defaultModel();
  if (!name) throw new Error('The built-in agent has no model yet. Add one in Settings.');
  const [providerId = '', ...rest] = name.split('/');
  const id = rest.join('/');
  if (!id) throw new Error(`The model “${name}” has to be written as provider/model.`);

  const endpoint = await providers.endpoint(providerId);
  const listed = endpoint.models.find((model) => model.id === id);
  return {
    name,
    id,
    endpoint,
    connect: await connectorFor(endpoint, id),
    contextWindow: listed?.contextWindow ?? assumedContextWindow,
    effort: efforts.find((effort) => effort === profile.effort),
    acceptsImages: listed?.images ?? true,
  };
}

export async function preloadClient(api: Endpoint['api']): Promise<void> {
  await clients[api]();
  await new Promise(setImmediate);
  // Node loads its HTTP client when one of its classes is first used.
  new Headers();
}

async function connectorFor(
  { api, baseUrl, key }: Endpoint,
  id: string,
): Promise<Model['connect']> {
  if (api === 'anthropic') {
    const { createAnthropic } = await clients.anthropic();
    // Given no key at all, the SDK would send whichever it finds in the environment.
    return (fetch) => createAnthropic({ baseURL: baseUrl, apiKey: key ?? '', fetch })(id);
  }
  const { createOpenAICompatible } = await clients.openai();
  const options = { baseURL: baseUrl, apiKey: key ?? undefined, includeUsage: true };
  return (fetch) => createOpenAICompatible({ name: 'openai-compatible', ...options, fetch })(id);
}
