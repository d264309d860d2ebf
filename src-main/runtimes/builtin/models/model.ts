import type { ResolvedProfile } from '#contract/profile';
import type { Endpoint, Providers } from '../../../settings/providers';
import { efforts } from '../offer';
import { apiAddressOf, dialectOf, type Dialect, type Feature } from './dialects';
import { askLocalServer, type LocalServer } from './local-servers';

const assumedContextWindow = 128_000;

export interface Model {
  /** In the form `provider/model`. */
  readonly name: string;
  readonly endpoint: Endpoint;
  /** The id by which the provider knows the model. */
  readonly id: string;
  dialect: Dialect;
  connect: Awaited<ReturnType<Dialect['load']>>;
  readonly effort: (typeof efforts)[number] | undefined;
  /** The limits that the user gave in the settings. */
  readonly limits: { readonly contextWindow?: number; readonly maxOutputTokens?: number };
  /** The features to leave out of requests. A feature is added when the server rejects it. */
  readonly refused: Set<Feature>;
  /** Set by `probeLocalServer`, for a local server only. */
  server?: LocalServer;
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

  const endpoint = await openEndpoint(providers, providerId);
  const listed = endpoint.models.find((model) => model.id === id);
  const dialect = dialectOf(endpoint);
  return {
    name,
    id,
    endpoint,
    dialect,
    connect: await dialect.load(),
    effort: efforts.find((effort) => effort === profile.effort),
    limits: listed ?? {},
    refused: new Set([
      ...(dialect.refuses ?? []),
      ...(listed?.images === false ? ['images' as const] : []),
    ]),
  };
}

export async function openEndpoint(providers: Providers, id: string): Promise<Endpoint> {
  const endpoint = await providers.endpoint(id);
  return { ...endpoint, baseUrl: apiAddressOf(endpoint) };
}

/** The smaller of the sizes that the settings and the server give. */
export function contextWindowOf({ limits, server }: Model): number {
  const known = [limits.contextWindow, server?.contextWindow].filter((size) => size !== undefined);
  return known.length > 0 ? Math.min(...known) : assumedContextWindow;
}

/**
 * Stores a local server's details on the model. If the server silently truncates prompts, this also switches
 * to the OpenAI chat API, because `checkFit` understands only that format.
 */
export async function probeLocalServer(model: Model, signal: AbortSignal): Promise<void> {
  model.server = await askLocalServer(model.endpoint, model.id, signal);
  if (!model.server?.checkFit) return;
  model.dialect = dialectOf({ ...model.endpoint, api: 'openai' });
  model.connect = await model.dialect.load();
}
