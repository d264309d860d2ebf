import type { LanguageModelV4StreamPart as Part } from '@ai-sdk/provider';

/**
 * OpenAI's API marks no end of a call, so the SDK holds each back until the reply has ended. But a
 * whole JSON object cannot grow, and its tool can start. The SDK's own copy of the call still follows.
 */
export async function* withEarlyCalls(parts: AsyncIterable<Part>): AsyncGenerator<Part> {
  const open = new Map<string, { toolName: string; input: string }>();
  const uses = new Map<string, number>();
  for await (const arrived of parts) {
    const part = withOwnId(arrived, uses);
    // For a call that was cut off, OpenRouter's provider makes up empty arguments.
    const torn = part.type === 'tool-call' && open.get(part.toolCallId)?.input;
    yield torn && !isJson(torn) ? { ...part, input: torn } : part;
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

/** Some servers give every call the same id. */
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
