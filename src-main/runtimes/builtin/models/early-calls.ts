import type { LanguageModelV4StreamPart as Part } from '@ai-sdk/provider';

/**
 * Emits each tool call as soon as its arguments form a complete JSON object, so that the tool can start
 * early. OpenAI's chat API does not mark the end of a call, so @ai-sdk/openai-compatible 3.0 emits calls only
 * when the reply ends. The SDK's copy of each call still follows.
 */
export async function* withEarlyCalls(parts: AsyncIterable<Part>): AsyncGenerator<Part> {
  const open = new Map<string, { toolName: string; input: string }>();
  const uses = new Map<string, number>();
  for await (const arrived of parts) {
    const part = withOwnId(arrived, uses);
    // @openrouter/ai-sdk-provider 3.1 gives a truncated call empty arguments. Restore the partial text, so
    // the call fails.
    const partial = part.type === 'tool-call' && open.get(part.toolCallId)?.input;
    yield partial && !isJson(partial) ? { ...part, input: partial } : part;
    if (part.type === 'tool-input-start') open.set(part.id, { toolName: part.toolName, input: '' });
    if (part.type !== 'tool-input-delta') continue;

    const call = open.get(part.id);
    if (!call) continue;
    call.input += part.delta;
    if (!part.delta.trimEnd().endsWith('}') || !isJson(call.input)) continue;
    open.delete(part.id);
    yield { type: 'tool-call', toolCallId: part.id, ...call };
  }
}

/** Makes call ids unique, because some servers give every call the same id. */
function withOwnId(part: Part, uses: Map<string, number>): Part {
  const own = (id: string): string => ((uses.get(id) ?? 0) > 1 ? `${id}_${uses.get(id)}` : id);
  if (part.type === 'tool-input-start') uses.set(part.id, (uses.get(part.id) ?? 0) + 1);
  if (part.type === 'tool-call') return { ...part, toolCallId: own(part.toolCallId) };
  return part.type === 'tool-input-start' || part.type === 'tool-input-delta'
    ? { ...part, id: own(part.id) }
    : part;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
