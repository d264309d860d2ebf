import type { LanguageModelV4Message as ModelMessage } from '@ai-sdk/provider';
import type { BlobStore } from '../../attachments/blob-store';
import { hasContent, type Context, type ContextMessage, type Step, type UserPart } from './context';
import type { Model } from './model';
import { systemText, updateText } from './system-context';

/** Anthropic caches up to a marked place. The others cache an unchanged prefix by themselves. */
const cacheUpToHere = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** APIs limit a request's bytes apart from its tokens, so the older images are left out. */
const imageBytes = 20 * 1024 * 1024;

export async function modelPrompt(
  { baseline, summary, messages }: Context,
  model: Model,
  blobs: BlobStore,
): Promise<ModelMessage[]> {
  const images = model.acceptsImages
    ? await newestImages(messages, blobs)
    : new Map<string, Buffer>();
  const user = (parts: readonly UserPart[]): ModelMessage => ({
    role: 'user',
    content: parts.map((part) => {
      if ('text' in part) return { type: 'text', text: part.text };
      const data = images.get(part.sha256);
      return data
        ? { type: 'file', mediaType: part.mimeType, data: { type: 'data', data } }
        : { type: 'text', text: `[The image “${part.name}” cannot be shown to you.]` };
    }),
  });

  const prompt: ModelMessage[] = [
    { role: 'system', content: systemText(baseline), providerOptions: cacheUpToHere },
    ...(summary ? [user([{ text: `A summary of the session so far:\n\n${summary}` }])] : []),
    ...messages.filter(hasContent).flatMap((message) => {
      if (message.role === 'step') return stepMessages(message, model);
      return user(message.role === 'user' ? message.parts : [{ text: updateText(message.change) }]);
    }),
  ];
  const last = prompt.at(-1);
  if (last) last.providerOptions = cacheUpToHere;
  return prompt;
}

function stepMessages({ reasoning, text, calls, model }: Step, current: Model): ModelMessage[] {
  // Reasoning is signed, and each API has its own rules for ids, so only their author gets them back.
  const isOwn = model === current.name;
  const thoughts = isOwn ? reasoning : [];
  const assistant: ModelMessage = {
    role: 'assistant',
    content: [
      ...thoughts.map(
        ({ text, metadata }) => ({ type: 'reasoning', text, providerOptions: metadata }) as const,
      ),
      ...(text.trim() ? [{ type: 'text', text } as const] : []),
      ...calls.map(({ toolId, callId, name, input, metadata }) => ({
        type: 'tool-call' as const,
        toolCallId: isOwn ? callId : toolId,
        toolName: name,
        input: argumentsOf(input),
        providerOptions: metadata,
      })),
    ],
  };
  const results: ModelMessage = {
    role: 'tool',
    content: calls.map(({ toolId, callId, name, result }) => ({
      type: 'tool-result',
      toolCallId: isOwn ? callId : toolId,
      toolName: name,
      output: {
        type: result.status === 'completed' ? 'text' : 'error-text',
        value: result.text || '(no output)',
      },
    })),
  };
  return calls.length > 0 ? [assistant, results] : [assistant];
}

/** An API refuses a history with malformed arguments in it. The call's result tells of them. */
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
  for (const part of messages.flatMap((one) => ('parts' in one ? one.parts : [])).toReversed()) {
    if (!('sha256' in part)) continue;
    // A file that has gone missing must not end the session: the model is told of it instead.
    const bytes = await blobs.read(part.sha256).catch(() => null);
    room -= bytes?.length ?? 0;
    if (room < 0) break;
    if (bytes) images.set(part.sha256, bytes);
  }
  return images;
}
