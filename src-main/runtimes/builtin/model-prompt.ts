import { createHash } from 'node:crypto';
import type { LanguageModelV4Message as ModelMessage } from '@ai-sdk/provider';
import type { BlobStore } from '../../attachments/blob-store';
import {
  hasContent,
  imagesIn,
  type Context,
  type ContextMessage,
  type Step,
  type UserPart,
} from './context';
import type { Model } from './models/model';
import type { ModelRequest } from './models/request';
import { systemText, updateText } from './system-context';

type AssistantPart = Extract<ModelMessage, { role: 'assistant' }>['content'][number];

/** Anthropic caches a prompt only up to a marker. Other APIs cache an unchanged prefix automatically. */
const cacheUpToHere = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** APIs limit a request's bytes as well as its tokens, so older images beyond this total are left out. */
const imageBytes = 20 * 1024 * 1024;

/** Builds the messages for a request, and a hash of those messages and the tools. */
export async function modelPrompt(
  { baseline, summary, messages }: Context,
  model: Model,
  tools: ModelRequest['tools'],
  blobs: BlobStore,
): Promise<{ prompt: ModelMessage[]; digest: string }> {
  const images = model.refused.has('images')
    ? new Map<string, Buffer>()
    : await newestImages(messages, blobs);
  const prompt: ModelMessage[] = [];
  const soFar = createHash('sha256').update(JSON.stringify(tools ?? []));
  const digest = (): string => soFar.copy().digest('hex');
  const add = (message: ModelMessage, identity: unknown = message): void => {
    prompt.push(message);
    soFar.update(JSON.stringify(identity));
  };
  const addUser = (parts: readonly UserPart[]): void => {
    const content = parts.map((part) => {
      if ('text' in part) return { type: 'text', text: part.text } as const;
      const data = images.get(part.sha256);
      return data
        ? ({ type: 'file', mediaType: part.mimeType, data: { type: 'data', data } } as const)
        : ({ type: 'text', text: `[The image “${part.name}” cannot be shown to you.]` } as const);
    });
    add({ role: 'user', content }, [parts, content.map(({ type }) => type)]);
  };

  add({ role: 'system', content: systemText(baseline), providerOptions: cacheUpToHere });
  if (summary) addUser([{ text: `A summary of the session so far:\n\n${summary}` }]);
  const isBound = model.dialect.bindsReasoning?.test(model.id);
  for (const message of messages.filter(hasContent)) {
    if (message.role !== 'step') {
      addUser(message.role === 'user' ? message.parts : [{ text: updateText(message.change) }]);
      continue;
    }
    // Reasoning is signed, and each API has its own format for call ids, so both go back only to the model
    // that wrote them.
    const isOwn = message.model === model.name;
    const keepsReasoning =
      isOwn && !model.refused.has('reasoning') && (!isBound || message.answered === digest());
    for (const one of stepMessages(message, isOwn, keepsReasoning)) add(one);
    // Images go in a user message, because not every API accepts an image in a tool result.
    if (imagesIn(message).length > 0) addUser(imagesIn(message));
  }
  const last = prompt.at(-1);
  // Anthropic allows four marks, and @openrouter/ai-sdk-provider 3.1 copies a message's mark onto each of its
  // tool results.
  const marked = last?.role === 'tool' ? last.content.at(-1) : last;
  if (marked) marked.providerOptions = cacheUpToHere;
  return { prompt, digest: digest() };
}

function stepMessages(step: Step, isOwn: boolean, keepsReasoning: boolean): ModelMessage[] {
  const { reasoning, text, calls } = step;
  const idOf = ({ callId, toolId }: Step['calls'][number]): string => (isOwn ? callId : toolId);
  const {
    order = [
      ...reasoning.map(() => 'reasoning' as const),
      text.length,
      ...calls.map(() => 'call' as const),
    ],
  } = step;
  const [thoughts, called] = [reasoning.values(), calls.values()];
  let textAt = 0;
  let phase: string | undefined;

  const content = order.flatMap((next): AssistantPart[] => {
    if (typeof next === 'object') {
      if (isOwn) phase = next.phase;
      return [];
    }
    if (typeof next === 'number') {
      const piece = text.slice(textAt, (textAt += next));
      const labelled = phase ? { providerOptions: { openai: { phase } } } : {};
      return piece.trim() ? [{ type: 'text', text: piece, ...labelled }] : [];
    }
    if (next === 'reasoning') {
      const thought = thoughts.next().value;
      return thought && keepsReasoning
        ? [{ type: 'reasoning', text: thought.text, providerOptions: thought.metadata }]
        : [];
    }
    const call = called.next().value;
    if (!call) return [];
    const providerOptions = keepsReasoning ? call.metadata : undefined;
    return [
      {
        type: 'tool-call',
        toolCallId: idOf(call),
        toolName: call.name,
        input: argumentsOf(call.input),
        providerOptions,
      },
    ];
  });
  // APIs reject a message that ends in reasoning, which can happen after a Stop.
  while (content.at(-1)?.type === 'reasoning') content.pop();

  const results: ModelMessage = {
    role: 'tool',
    content: calls.map((call) => ({
      type: 'tool-result',
      toolCallId: idOf(call),
      toolName: call.name,
      output: {
        type: call.result.status === 'completed' ? 'text' : 'error-text',
        value: call.result.text || '(no output)',
      },
    })),
  };
  return [{ role: 'assistant', content }, ...(calls.length > 0 ? [results] : [])];
}

/** APIs reject a history with malformed arguments, so `{}` is sent. The call's result has the error. */
function argumentsOf(input: string): object {
  try {
    const value: unknown = JSON.parse(input);
    return typeof value === 'object' && value && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

async function newestImages(messages: readonly ContextMessage[], blobs: BlobStore) {
  const images = new Map<string, Buffer>();
  let room = imageBytes;
  for (const { sha256 } of messages.flatMap(imagesIn).toReversed()) {
    // A missing image must not fail every later request. The model is told that the image cannot be shown.
    const bytes = await blobs.read(sha256).catch(() => null);
    room -= bytes?.length ?? 0;
    if (room < 0) break;
    if (bytes) images.set(sha256, bytes);
  }
  return images;
}
