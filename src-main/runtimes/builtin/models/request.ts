import { setTimeout as delay } from 'node:timers/promises';
import type { LanguageModelV4CallOptions, LanguageModelV4StreamPart } from '@ai-sdk/provider';
import { isLocalServer } from '#contract/settings';
import { describeStatus } from '../../../agents/usage-limits';
import { withEarlyCalls } from './early-calls';
import { contextWindowOf, type Model } from './model';
import { ModelError } from './model-error';
import { fetchFrom } from './transport';

export type Finish = Extract<LanguageModelV4StreamPart, { type: 'finish' }>;

export interface ModelRequest extends Pick<LanguageModelV4CallOptions, 'prompt' | 'tools'> {
  /** The same for all requests that begin with the same messages. */
  readonly cacheKey?: string;
}

const attempts = 5;
const firstWaitMs = 1000;

/** The timeout for a hosted server that sends nothing. A local server has no timeout by default. */
const hostedSilenceSeconds = 300;
const roomyOutputTokens = 32_000;
const keptBodyBytes = 4000;

const outputTypes = ['text-delta', 'reasoning-delta', 'tool-call'];

export function isOutput(part: LanguageModelV4StreamPart): boolean {
  return outputTypes.includes(part.type) && !('delta' in part && part.delta === '');
}

/** Streams the reply to one request. The connection is closed however the caller's loop ends. */
export async function* streamOnce(
  model: Model,
  { cacheKey, ...request }: ModelRequest,
  signal: AbortSignal,
): AsyncGenerator<LanguageModelV4StreamPart> {
  const { connect, id, endpoint, dialect, refused } = model;
  const closed = new AbortController();
  const abortSignal = AbortSignal.any([signal, closed.signal]);
  const seconds =
    endpoint.timeoutSeconds ?? (isLocalServer(endpoint) ? undefined : hostedSilenceSeconds);
  const timer =
    seconds === undefined ? undefined : setTimeout(() => closed.abort(), seconds * 1000);
  let beginning = '';
  const fetch = fetchFor(model, abortSignal, (bytes) => {
    timer?.refresh();
    if (beginning.length < keptBodyBytes) {
      beginning += Buffer.from(bytes.subarray(0, keptBodyBytes)).toString();
    }
  });

  try {
    const effort = refused.has('effort') ? undefined : model.effort;
    const client = connect(
      { baseURL: endpoint.baseUrl, apiKey: endpoint.key ?? '', fetch },
      id,
      effort,
    );
    const { stream } = await client.doStream({
      ...request,
      reasoning: effort,
      maxOutputTokens: outputLimitOf(model),
      providerOptions: dialect.options?.({ id, hasEffort: effort !== undefined, cacheKey }),
      abortSignal,
    });
    let hasFinished = false;
    for await (const part of withEarlyCalls(stream)) {
      signal.throwIfAborted();
      if (part.type === 'error') throw part.error;
      if (part.type === 'finish') checkComplete(model, part);
      hasFinished ||= part.type === 'finish';
      yield part;
    }
    if (!hasFinished) throw new Error(unfinished);
  } catch (error) {
    signal.throwIfAborted();
    if (closed.signal.aborted) {
      throw new ModelError(new Error(`It timed out: nothing came for ${seconds} s.`), model);
    }
    // Some servers send an error body with status 200 in place of the stream.
    const isNoStream = /^\s*[{[<]/.test(beginning);
    throw new ModelError(isNoStream ? { responseBody: beginning } : error, model);
  } finally {
    clearTimeout(timer);
    closed.abort();
  }
}

const unfinished = 'It ended before it was complete.';

/**
 * Throws if the reply was cut short. The SDK's providers (@ai-sdk/provider 4.0) report a finish even when the
 * body simply ends, and pass on finish reasons that they do not know.
 */
function checkComplete(
  { server, dialect }: Model,
  { finishReason: { unified, raw }, usage }: Finish,
): void {
  const isOrdinary =
    unified === 'other'
      ? /^(eos|end|stop|complete)/i.test(raw ?? '')
      : !['error', 'interrupted'].includes(unified);
  if (!isOrdinary || (dialect.sendsFinishReason && !raw) || /error|exceeded/i.test(raw ?? '')) {
    throw new Error(raw ? `The server ended it with “${raw}”.` : unfinished);
  }
  const tokens = (usage.inputTokens.total ?? 0) + (usage.outputTokens.total ?? 0);
  if (tokens > (server?.contextWindow ?? Infinity)) {
    throw new Error(
      'The server went past its context size and cut the prompt, so the model did not see all of it.',
    );
  }
}

function outputLimitOf(model: Model): number | undefined {
  const { id, limits, dialect, refused } = model;
  const needsHigherLimit = dialect.lowOutputLimit?.test(id) && !refused.has('output-limit');
  const roomy = Math.min(roomyOutputTokens, Math.floor(contextWindowOf(model) / 4));
  return limits.maxOutputTokens ?? (needsHigherLimit ? roomy : undefined);
}

/** Wraps `fetch` to report raw bytes, because keep-alives show that the server is still working. */
function fetchFor(
  { endpoint, server }: Model,
  signal: AbortSignal,
  onBytes: (bytes: Uint8Array) => void,
): typeof fetch {
  return async (input, init) => {
    const url = input instanceof Request ? input.url : String(input);
    const body = url.endsWith('/chat/completions') && init?.body;
    const refusal = typeof body === 'string' && (await server?.checkFit?.(body, signal));
    const response = refusal || (await fetchFrom(endpoint, url, init));
    const tap = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        onBytes(bytes);
        controller.enqueue(bytes);
      },
    });
    return response.ok && response.body
      ? new Response(response.body.pipeThrough(tap), response)
      : response;
  };
}

/** Retries when the server is busy or the connection was reset, but never after there has been output. */
export async function* streamWithRetries(
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
  onWait: (text: string) => void,
): AsyncGenerator<LanguageModelV4StreamPart> {
  for (let attempt = 1; ; attempt++) {
    let hasOutput = false;
    try {
      for await (const part of streamOnce(model, request, signal)) {
        hasOutput ||= isOutput(part);
        yield part;
      }
      return;
    } catch (error) {
      if (!(error instanceof ModelError) || error.fault !== 'busy') throw error;
      const waitMs = error.retryAfterMs ?? firstWaitMs * 2 ** (attempt - 1);
      if (hasOutput || attempt === attempts || error.limit) throw error;

      onWait(`${describeStatus(error.status)}, retry ${attempt} of ${attempts - 1}`);
      await delay(waitMs, null, { signal });
    }
  }
}
