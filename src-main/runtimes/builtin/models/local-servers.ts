// A local model server, such as Ollama. It chooses the context size itself, and each kind reports that
// differently.
import { z } from 'zod';
import { isLocalServer } from '#contract/settings';
import type { Endpoint } from '../../../settings/providers';
import { headersFor } from './transport';

export interface LocalServer {
  readonly name: string;
  /** The context size with which the model is running. Undefined while the model is not loaded. */
  readonly contextWindow: number | undefined;
  readonly howToRaise: string;
  /** For a server that silently truncates prompts: returns an error response if a request would not fit. */
  readonly checkFit?: (body: string, signal: AbortSignal) => Promise<Response | null>;
}

const size = z.int().positive();

const kinds = [
  {
    name: 'Ollama',
    howToRaise:
      'Raise Context length in Ollama’s settings, or start it with OLLAMA_CONTEXT_LENGTH=32768 or more.',
    path: '/api/ps',
    sizes: z
      .object({ models: z.array(z.object({ name: z.string(), context_length: size })) })
      .transform(({ models }) => models.map((one) => [one.name, one.context_length] as const)),
  },
  {
    name: 'llama.cpp',
    howToRaise: 'Start llama-server with a larger --ctx-size.',
    path: '/v1/models',
    sizes: z
      .object({
        data: z.array(z.object({ id: z.string(), meta: z.object({ n_ctx: size }).nullish() })),
      })
      .transform(({ data }) =>
        data.flatMap(({ id, meta }) => (meta ? [[id, meta.n_ctx] as const] : [])),
      )
      .refine((sizes) => sizes.length > 0),
  },
  {
    name: 'LM Studio',
    howToRaise: 'Load the model in LM Studio with a larger Context Length.',
    path: '/api/v0/models',
    sizes: z
      .object({
        data: z.array(
          z.object({ id: z.string(), state: z.string(), loaded_context_length: size.optional() }),
        ),
      })
      .transform(({ data }) => data.map((one) => [one.id, one.loaded_context_length] as const)),
  },
];

const patienceMs = 5000;

/** The context sizes of a local server's loaded models. Undefined if the server is not recognized. */
export async function loadedSizes(endpoint: Endpoint, signal: AbortSignal) {
  if (!isLocalServer(endpoint)) return undefined;
  const patience = AbortSignal.any([signal, AbortSignal.timeout(patienceMs)]);
  const answers = await Promise.all(
    kinds.map(async (kind) => {
      const answer: unknown = await call(endpoint, kind.path, patience)
        .then((response) => response.json())
        .catch(() => null);
      const { data } = kind.sizes.safeParse(answer);
      return data && { ...kind, sizes: new Map<string, number | undefined>(data) };
    }),
  );
  return answers.find((answer) => answer !== undefined);
}

/** Asks a local server for a model's context size. Ollama must first be made to load the model. */
export async function askLocalServer(
  endpoint: Endpoint,
  model: string,
  signal: AbortSignal,
): Promise<LocalServer | undefined> {
  const found = await loadedSizes(endpoint, signal);
  if (!found) return undefined;
  const { name, howToRaise, sizes } = found;
  if (name !== 'Ollama') {
    // llama.cpp serves its single model whatever name the request gives.
    const only = name === 'llama.cpp' && sizes.size === 1 ? [...sizes.values()][0] : undefined;
    return { name, howToRaise, contextWindow: sizes.get(model) ?? only };
  }

  const tagged = model.includes(':') ? model : `${model}:latest`;
  let contextWindow = sizes.get(tagged);
  if (contextWindow === undefined) {
    // Ignore a failure here: the real request will fail in the same way and report it.
    await call(endpoint, '/api/generate', signal, { model })
      .then((response) => response.text())
      .catch(() => null);
    contextWindow = (await loadedSizes(endpoint, signal))?.sizes.get(tagged);
  }
  const checkFit = async (body: string, stopped: AbortSignal): Promise<Response | null> => {
    // A small request must fit: a token is at least one byte, and the chat template adds less than the JSON
    // syntax does.
    if (Buffer.byteLength(body) < (contextWindow ?? 0) / 2) return null;
    const { data } = chatRequest.safeParse(JSON.parse(body));
    const trial = { ...data, truncate: false, stream: false, options: { num_predict: 1 } };
    const response = data && (await call(endpoint, '/api/chat', stopped, trial));
    const text = (await response?.text()) ?? '';
    return response?.status === 400 && text.includes('context length')
      ? new Response(text, response)
      : null;
  };
  return { name, howToRaise, contextWindow, checkFit };
}

/** These schemas convert an OpenAI chat request to Ollama's own API, which can turn truncation off. */
const part = z.object({
  text: z.string().optional(),
  image_url: z.object({ url: z.string() }).optional(),
});
const toolCall = z.object({
  function: z.object({
    name: z.string(),
    arguments: z.string().transform((text): unknown => JSON.parse(text)),
  }),
});
const message = z
  .object({
    role: z.string(),
    content: z.union([
      z.array(part),
      z
        .string()
        .nullish()
        .transform((text) => [part.parse({ text: text ?? '' })]),
    ]),
    tool_calls: z.array(toolCall).optional(),
  })
  .transform(({ content, ...rest }) => ({
    ...rest,
    content: content.map(({ text = '' }) => text).join('\n\n'),
    images: content.flatMap(({ image_url: image }) => image?.url.split(',')[1] ?? []),
  }));
const chatRequest = z.object({
  model: z.string(),
  messages: z.array(message),
  tools: z.unknown().optional(),
});

function call(
  endpoint: Endpoint,
  path: string,
  signal: AbortSignal,
  body?: object,
): Promise<Response> {
  const url = endpoint.baseUrl.replace(/\/v1$/, '') + path;
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  return endpoint.fetch(url, { headers: headersFor(endpoint), signal, ...post });
}
