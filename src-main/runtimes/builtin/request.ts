import { setTimeout as delay } from 'node:timers/promises';
import type { LanguageModelV4CallOptions, LanguageModelV4StreamPart } from '@ai-sdk/provider';
import { withEarlyCalls } from './early-calls';
import type { Model } from './model';
import { ModelError } from './model-error';

type Request = Pick<LanguageModelV4CallOptions, 'prompt' | 'tools'>;

const attempts = 5;
const firstWaitMs = 1000;
/** A server that asks for more than this is not busy but out of quota, and the user should know. */
const longestWaitMs = 10 * 60_000;

const outputTypes = ['text-delta', 'reasoning-delta', 'tool-call'];

export function isOutput(part: LanguageModelV4StreamPart): boolean {
  return outputTypes.includes(part.type) && !('delta' in part && part.delta === '');
}

/** One request's parts. However the loop over them ends, the connection is closed. */
export async function* streamOnce(
  { connect, id, endpoint, effort }: Model,
  request: Request,
  signal: AbortSignal,
): AsyncGenerator<LanguageModelV4StreamPart> {
  const closed = new AbortController();
  const timer = setTimeout(() => closed.abort(), endpoint.timeoutSeconds * 1000);
  try {
    const abortSignal = AbortSignal.any([signal, closed.signal]);
    const client = connect(fetchThatReports(() => timer.refresh()));
    const { stream } = await client.doStream({ ...request, reasoning: effort, abortSignal });
    let isWhole = false;
    for await (const part of withEarlyCalls(stream)) {
      signal.throwIfAborted();
      if (part.type === 'error') throw part.error;
      // The SDK makes up a finish for a body that simply ends.
      isWhole ||= part.type === 'finish' && part.finishReason.unified !== 'interrupted';
      yield part;
    }
    if (!isWhole) throw new Error('It ended before it was complete.');
  } catch (error) {
    signal.throwIfAborted();
    const stall = `It timed out: nothing came for ${endpoint.timeoutSeconds} s.`;
    throw new ModelError(closed.signal.aborted ? new Error(stall) : error, endpoint, id);
  } finally {
    clearTimeout(timer);
    closed.abort();
  }
}

/** A keep-alive never becomes a part, yet it shows that the server is at work. */
function fetchThatReports(onBytes: () => void): typeof fetch {
  return async (...request) => {
    const response = await fetch(...request);
    const tap = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        onBytes();
        controller.enqueue(bytes);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(tap), response) : response;
  };
}

/** Repeats a request that a busy server refused, but never one that has produced output. */
export async function* streamWithRetries(
  model: Model,
  request: Request,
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
      if (hasOutput || attempt === attempts || waitMs > longestWaitMs) throw error;

      const next = `Trying again in ${Math.ceil(waitMs / 1000)} s (${attempt + 1} of ${attempts}).`;
      onWait(`${error.message}\n${next}`);
      await delay(waitMs, null, { signal });
    }
  }
}
