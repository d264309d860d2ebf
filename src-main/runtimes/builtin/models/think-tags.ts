// The imports from `ai` above are named imports, so that the bundler can drop the rest of that package.
import type { LanguageModelV4, LanguageModelV4StreamPart as Part } from '@ai-sdk/provider';
import { extractReasoningMiddleware, wrapLanguageModel } from 'ai';

const tag = '<think>';
const tags = extractReasoningMiddleware({ tagName: 'think' });

/** Extracts reasoning only if a reply starts with `<think>`. Elsewhere the tag is part of the answer. */
export function withThinkTags(model: LanguageModelV4): LanguageModelV4 {
  return wrapLanguageModel({
    model,
    middleware: {
      async wrapStream(options) {
        const result = await options.doStream();
        const [opening, stream] = result.stream.tee();
        const doStream = () => Promise.resolve({ ...result, stream });
        return (
          ((await opensWithTag(opening)) && tags.wrapStream?.({ ...options, doStream })) ||
          doStream()
        );
      },
    },
  });
}

async function opensWithTag(stream: ReadableStream<Part>): Promise<boolean> {
  let text = '';
  for await (const part of stream.values({ preventCancel: true })) {
    if (part.type === 'text-delta') text = (text + part.delta).trimStart();
    if (text === tag || !tag.startsWith(text) || /^(reasoning|tool|error)/.test(part.type)) break;
  }
  // Not awaited, because cancelling one branch of a tee resolves only when the other branch has finished.
  stream.cancel().catch(() => undefined);
  return text.startsWith(tag);
}
