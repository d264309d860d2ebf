// How each kind of server is spoken to. Nothing else in the agent knows one from another.
import type { LanguageModelV4, SharedV4ProviderOptions } from '@ai-sdk/provider';
import { isLocalServer } from '#contract/settings';
import type { Endpoint } from '../../../settings/providers';

/** What a request can do without, if a server refuses it. */
export type Feature = 'images' | 'effort' | 'reasoning' | 'output-limit';

interface Connection {
  readonly baseURL: string;
  /** Never undefined: given none, a provider would send whichever key it finds in the environment. */
  readonly apiKey: string;
  readonly fetch: typeof fetch;
}

type Connect = (
  connection: Connection,
  id: string,
  effort?: 'low' | 'medium' | 'high',
) => LanguageModelV4;

export interface Dialect {
  /** A provider's code is loaded only when a model needs it. */
  readonly load: () => Promise<Connect>;
  /** Where its API is, whatever path was entered. */
  readonly path?: string;
  readonly options?: (hasEffort: boolean) => SharedV4ProviderOptions;
  /** Its server names the reason for every ending, though its provider also makes endings up. */
  readonly namesEndings?: boolean;
  readonly refuses?: readonly Feature[];
  /** The models that take reasoning back only behind the very prompt that it was written behind. */
  readonly bindsReasoning?: RegExp;
  /** The models whose replies its provider would limit to 4,096 tokens, for not knowing them. */
  readonly underrates?: RegExp;
}

const chat: Dialect = {
  async load() {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return (given, id) =>
      createOpenAICompatible({ name: 'openai-compatible', includeUsage: true, ...given })(id);
  },
};

/** Local models often write their reasoning into the reply, between tags. */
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
  // With nothing stored there, the provider asks for reasoning in encrypted form, and sends that back.
  options: (hasEffort) => ({
    openai: { store: false, ...(hasEffort && { forceReasoning: true }) },
  }),
};

const anthropic: Dialect = {
  async load() {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return (given, id) => createAnthropic(given)(id);
  },
  bindsReasoning: /claude/,
  underrates: /^(?!.*claude)/,
};

/** For servers that are entered with the `openai` API. */
const byHost: Readonly<Record<string, Dialect>> = {
  // Its current models take tools only through the Responses API.
  'api.openai.com': { ...responses, path: '/v1' },
  'api.cerebras.ai': { ...chat, refuses: ['reasoning'] },
  'api.deepseek.com': {
    async load() {
      const { createDeepSeek } = await import('@ai-sdk/deepseek');
      return (given, id) => createDeepSeek(given)(id);
    },
  },
  'generativelanguage.googleapis.com': {
    path: '/v1beta/openai',
    async load() {
      const { createGoogle } = await import('@ai-sdk/google');
      return (given, id) =>
        createGoogle({ ...given, baseURL: given.baseURL.replace(/\/openai$/, '') })(id);
    },
  },
  'openrouter.ai': {
    path: '/api/v1',
    namesEndings: true,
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

/** The address that requests are made under. People paste a whole request's, or leave out the version. */
export function apiAddressOf(address: Address): string {
  const { path } = dialectOf(address);
  if (path) return new URL(path, address.baseUrl).href;
  const url = address.baseUrl.replace(
    /(\/(chat\/completions|responses|messages|(?<=v\d+\/)models))?\/*$/,
    '',
  );
  return address.api === 'anthropic' && !url.endsWith('/v1') ? `${url}/v1` : url;
}
