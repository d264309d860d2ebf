// What the real model servers are documented or reported to refuse with status 400.
import { createHash } from 'node:crypto';

const blocksOf = ({ content }) => (Array.isArray(content) ? content : []);
const fromAssistant = ({ messages }) => messages.filter(({ role }) => role === 'assistant');

function lacksItems(schema) {
  if (typeof schema !== 'object' || !schema) return false;
  return (schema.type === 'array' && !schema.items) || Object.values(schema).some(lacksItems);
}

function* openaiTools(tools) {
  for (const [index, { name, parameters }] of tools.entries()) {
    if (!/^[\w-]{1,64}$/.test(name)) yield `Invalid 'tools[${index}].name'`;
    if (lacksItems(parameters)) {
      yield `Invalid schema for function '${name}': array schema missing items`;
    }
  }
}

/** Claude signs a thought together with all that came before it, and with its place in the reply. */
export function signature({ system, tools, messages }, messageIndex, blockIndex) {
  const before = [system, tools, messages.slice(0, messageIndex), blockIndex];
  const text = JSON.stringify(before, (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(text).digest('base64');
}

function tooManyCacheMarks(body) {
  const count = JSON.stringify(body).split('"cache_control":').length - 1;
  return count > 4 && `A maximum of 4 blocks with cache_control may be provided. Found ${count}.`;
}

/** The models that label their messages with a phase. */
export const hasPhases = (model) => /^gpt-(5\.3-codex|5\.[4-9]|[6-9])/.test(model);

const byApi = {
  *openai({ model, tools = [], messages }) {
    if (/^gpt-5\.[6-9]/.test(model) && tools.length > 0) {
      yield `Function tools are not supported for ${model} in /v1/chat/completions. Use /v1/responses.`;
    }
    yield* openaiTools(tools.map((tool) => tool.function));
    for (const [index, { tool_calls: calls = [] }] of messages.entries()) {
      const next = messages.slice(index + 1, index + 1 + calls.length);
      const isAnswered = calls.every(({ id }) => next.some((one) => one.tool_call_id === id));
      if (!isAnswered) yield 'Each call must be followed by a tool message';
    }
  },

  *'openai-responses'({ model, tools = [], input }, { phases }) {
    yield* openaiTools(tools);
    for (const [index, item] of input.entries()) {
      const { type, call_id: id } = item;
      // OpenAI accepts a lost phase and then answers worse, which a test could not notice.
      const phase = hasPhases(model) && item.role === 'assistant' && phases.get(item.content);
      if (phase && item.phase !== phase) yield `input[${index}] has lost its phase`;
      const isKnown = type === 'reasoning' ? item.encrypted_content : type !== 'item_reference';
      if (!isKnown) yield `Item with id '${item.id}' not found. Items are not persisted.`;
      if (
        type === 'reasoning' &&
        [undefined, 'user'].includes(input[index + 1] && (input[index + 1].role ?? ''))
      ) {
        yield `Item '${item.id}' was provided without its required following item.`;
      }
      const isAnswer = (one) => one.type === 'function_call_output' && one.call_id === id;
      if (type === 'function_call' && !input.some(isAnswer)) yield `No tool output found for ${id}`;
    }
  },

  *anthropic(body) {
    const { model, tools = [], messages } = body;
    if (tooManyCacheMarks(body)) yield tooManyCacheMarks(body);
    if (body.thinking?.type === 'adaptive' && /claude-(3|\w+-4-[0-5])/.test(model)) {
      yield 'adaptive thinking is not supported on this model';
    }
    for (const [index, { input_schema: schema }] of tools.entries()) {
      if (schema.anyOf ?? schema.oneOf ?? schema.allOf) {
        yield `tools.${index}.custom.input_schema: does not support oneOf, allOf, or anyOf at the top level`;
      }
    }
    for (const [index, message] of messages.entries()) {
      const results = blocksOf(messages[index + 1] ?? {}).map((block) => block.tool_use_id);
      for (const [place, block] of blocksOf(message).entries()) {
        const at = `messages.${index}.content.${place}`;
        if (block.type === 'text' && !block.text.trim()) yield `${at}: text must not be empty`;
        if (block.type === 'tool_use' && !results.includes(block.id)) {
          yield `${at}: no tool_result follows`;
        }
        const isBound = block.type === 'thinking' && model.includes('claude');
        if (isBound && block.signature !== signature(body, index, place)) {
          yield `${at}: Invalid \`signature\` in \`thinking\` block`;
        }
      }
    }
  },

  *gemini({ contents, generationConfig }, { url }) {
    if (generationConfig?.thinkingConfig?.includeThoughts && /gemini-2\.0|gemma-3/.test(url)) {
      yield 'Thinking is not enabled for this model';
    }
    for (const { parts } of contents) {
      const call = parts.find((part) => part.functionCall);
      if (call && !call.thoughtSignature) yield 'Function call is missing a thought_signature';
    }
  },
};

const byHost = {
  'openrouter.ai': (body) => body.model.startsWith('anthropic/') && tooManyCacheMarks(body),
  'api.deepseek.com': (body) =>
    fromAssistant(body).some((one) => one.reasoning_content === undefined) &&
    'The reasoning_content in the thinking mode must be passed back to the API.',
  'api.cerebras.ai': (body) =>
    fromAssistant(body).some((one) => 'reasoning_content' in one) &&
    "property 'messages.2.assistant.reasoning_content' is unsupported",
};

/** The first reason to refuse a request, if there is one. `phases` maps each text sent so far to its phase. */
export function refusalOf(api, body, { host, url, phases }) {
  return byApi[api](body, { url, phases }).next().value ?? (byHost[host]?.(body) || undefined);
}
