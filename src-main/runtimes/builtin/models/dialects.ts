// A dialect describes how to talk to one kind of model server. The rest of the agent treats all servers
// alike.
import type { LanguageModelV4, SharedV4ProviderOptions } from '@ai-sdk/provider';
import { isLocalServer } from '#contract/settings';
import type { Endpoint } from '../../../settings/providers';

/** The parts of a request that can be dropped if a server rejects them. */
export type Feature = 'images' | 'effort' | 'reasoning' | 'output-limit';

interface Connection {
  readonly baseURL: string;
  /** Never undefined, because an SDK provider would then send whichever key it finds in the environment. */
  readonly apiKey: string;
  readonly fetch: typeof fetch;
}

type Connect = (
  connection: Connection,
  id: string,
  effort?: 'low' | 'medium' | 'high',
) => LanguageModelV4;

interface RequestFacts {
  readonly id: string;
  readonly hasEffort: boolean;
  readonly cacheKey?: string;
}

export interface Dialect {
  /** Imports the SDK provider, so that its code is loaded only when a model needs it. */
  readonly load: () => Promise<Connect>;
  /** The path of the server's API, which overrides the path that the user entered. */
  readonly path?: string;
  readonly options?: (request: RequestFacts) => SharedV4ProviderOptions;
  /**
   * The server always sends a finish reason, so a finish without one was made up for a truncated reply
   * (@openrouter/ai-sdk-provider 3.1).
   */
  readonly sendsFinishReason?: boolean;
  readonly refuses?: readonly Feature[];
  /** Matches the models that accept earlier reasoning only if the prompt before it is unchanged. */
  readonly bindsReasoning?: RegExp;
  /** Matches the models that @ai-sdk/anthropic 4.0 does not know, and would limit to 4,096 output tokens. */
  readonly lowOutputLimit?: RegExp;
}

const chat: Dialect = {
  async load() {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return (given, id) =>
      createOpenAICompatible({ name: 'openai-compatible', includeUsage: true, ...given })(id);
  },
};

/** Local models often write their reasoning into the reply, between `<think>` tags. */
const localChat: Dialect = {
  async load() {
    const [connect, { withThinkTags }] = await Promise.all([chat.load(), import('./think-tags')]);
    return (...given) => withThinkTags(connect(...given));
  },
};

const responses: Dialect = {
  async load() {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return (given, id) => createOpenAI(given).responses(id);
  },
  options: ({ hasEffort }) => responsesOptions(hasEffort),
};

/** With `store: false`, the SDK asks for reasoning in encrypted form and sends it back in later requests. */
function responsesOptions(hasEffort: boolean, promptCacheKey?: string): SharedV4ProviderOptions {
  return { openai: { store: false, promptCacheKey, ...(hasEffort && { forceReasoning: true }) } };
}

/** From version 5 on, Claude thinks without being asked, but sends its thoughts empty by default. */
const claudeThatThinks = /claude-[a-z]+-([5-9]|\d\d)\b/;

/** Gemini refuses `includeThoughts` while a model does not think. 2.5 Flash-Lite thinks only with an effort. */
function geminiThinks({ id, hasEffort }: RequestFacts): boolean {
  return /gemini-(?!1\.|2\.0)/.test(id) && (hasEffort || !id.includes('2.5-flash-lite'));
}

const anthropic: Dialect = {
  async load() {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return (given, id) => createAnthropic(given)(id);
  },
  // With an effort, the SDK chooses the kind of thinking, and asks for summaries itself.
  options: ({ id, hasEffort }): SharedV4ProviderOptions =>
    !hasEffort && claudeThatThinks.test(id)
      ? { anthropic: { thinking: { type: 'adaptive', display: 'summarized' } } }
      : {},
  bindsReasoning: /claude/,
  lowOutputLimit: /^(?!.*claude)/,
};

/** Dialects by host name, for servers that are configured with the `openai` API. */
const byHost: Readonly<Record<string, Dialect>> = {
  // OpenAI's current models accept tools only through the Responses API.
  'api.openai.com': {
    ...responses,
    path: '/v1',
    // The key routes a session's requests to the same cache. Other servers of this API may refuse it.
    options: ({ hasEffort, cacheKey }) => responsesOptions(hasEffort, cacheKey),
  },
  'api.cerebras.ai': { ...chat, refuses: ['reasoning'] },
  'api.deepseek.com': {
    async load() {
      const { createDeepSeek } = await import('@ai-sdk/deepseek');
      return (given, id) => createDeepSeek(given)(id);
    },
  },
  'generativelanguage.googleapis.com': {
    path: '/v1beta/openai',
    options: (request): SharedV4ProviderOptions =>
      geminiThinks(request) ? { google: { thinkingConfig: { includeThoughts: true } } } : {},
    async load() {
      const { createGoogle } = await import('@ai-sdk/google');
      return (given, id) =>
        createGoogle({ ...given, baseURL: given.baseURL.replace(/\/openai$/, '') })(id);
    },
  },
  'openrouter.ai': {
    path: '/api/v1',
    sendsFinishReason: true,
    async load() {
      const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
      return (given, id, effort) =>
        createOpenRouter(given).chat(id, {
          usage: { include: true },
          ...(effort && { reasoning: { effort } }),
        });
    },
    bindsReasoning: /^~?anthropic\//,
  },
};

type Address = Pick<Endpoint, 'api' | 'baseUrl'>;

export function dialectOf(address: Address): Dialect {
  const { hostname } = new URL(address.baseUrl);
  if (address.api === 'anthropic') return anthropic;
  const known = Object.hasOwn(byHost, hostname) ? byHost[hostname] : undefined;
  if (address.api === 'openai-responses') {
    return hostname === 'api.openai.com' && known ? known : responses;
  }
  return known ?? (isLocalServer(address) ? localChat : chat);
}

/** Normalizes the user's base URL. People often paste a full request URL or leave out `/v1`. */
export function apiAddressOf(address: Address): string {
  const { path } = dialectOf(address);
  if (path) return new URL(path, address.baseUrl).href;
  const url = address.baseUrl.replace(
    /(\/(chat\/completions|responses|messages|(?<=v\d+\/)models))?\/*$/,
    '',
  );
  return address.api === 'anthropic' && !url.endsWith('/v1') ? `${url}/v1` : url;
}
