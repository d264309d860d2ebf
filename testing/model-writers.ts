// How each model API streams a reply. Every writer takes the same calls.
import { hasPhases } from './model-rules';

function chatWriter(send) {
  let calls = 0;
  const delta = (body, finish = null) =>
    send({ id: 'reply', choices: [{ index: 0, delta: body, finish_reason: finish }] });
  return {
    delta,
    text: (content) => delta({ content }),
    thought: (text) => delta({ reasoning_content: text }),
    call: (id, name, input) =>
      delta({
        tool_calls: [
          { index: calls++, id, type: 'function', function: { name, arguments: input } },
        ],
      }),
    error: (message) => send({ error: { message } }),
    end(tokens, isCut) {
      delta({}, isCut ? 'length' : calls > 0 ? 'tool_calls' : 'stop');
      const usage = { prompt_tokens: tokens, completion_tokens: 0, total_tokens: tokens };
      if (tokens) send({ choices: [], usage });
    },
  };
}

function responsesWriter(send, { body, phases }) {
  let index = -1;
  let open = null;
  const event = (type, more) =>
    send({ type: `response.${type}`, item_id: open?.id, output_index: index, ...more });
  const close = () => {
    if (open) event('output_item.done', { item: { ...open, status: 'completed' } });
    open = null;
  };
  const add = (item) => {
    if (open?.type === item.type && open.phase === item.phase) return;
    close();
    open = { id: `item_${++index}`, ...item };
    event('output_item.added', { item: open });
  };
  event('created', { response: { id: 'reply', created_at: 1, model: body.model } });
  return {
    text(delta, phase = 'final_answer') {
      add({ type: 'message', ...(hasPhases(body.model) && { phase }) });
      phases.set((open.text = (open.text ?? '') + delta), open.phase);
      event('output_text.delta', { delta });
    },
    thought(delta) {
      add({ type: 'reasoning' });
      // Only a request that asks for it can carry the reasoning on.
      if (body.include?.includes('reasoning.encrypted_content')) open.encrypted_content = 'sealed';
      event('reasoning_summary_text.delta', { summary_index: 0, delta });
    },
    call(id, name, input) {
      add({ type: 'function_call', call_id: id, name, arguments: '' });
      event('function_call_arguments.delta', { delta: (open.arguments = input) });
      close();
    },
    error: (message) =>
      event('failed', {
        sequence_number: 9,
        response: { error: { code: 'server_error', message } },
      }),
    end(tokens = 0, isCut) {
      close();
      const usage = { input_tokens: tokens, output_tokens: 0 };
      const details = isCut ? { reason: 'max_output_tokens' } : null;
      event(isCut ? 'incomplete' : 'completed', {
        response: { usage, incomplete_details: details },
      });
    },
  };
}

function anthropicWriter(send, { body, sign }) {
  const omitsThoughts =
    /claude-[a-z]+-5/.test(body.model) && body.thinking?.display !== 'summarized';
  const types = [];
  let open = null;
  const close = () => {
    const index = types.length - 1;
    if (open === 'thinking') {
      const delta = { type: 'signature_delta', signature: sign(index) };
      send({ type: 'content_block_delta', index, delta });
    }
    if (open) send({ type: 'content_block_stop', index });
    open = null;
  };
  const block = (start, delta) => {
    if (open !== start.type) {
      close();
      open = start.type;
      send({ type: 'content_block_start', index: types.push(open) - 1, content_block: start });
    }
    send({ type: 'content_block_delta', index: types.length - 1, delta });
  };
  send({ type: 'message_start', message: { id: 'reply', usage: { input_tokens: 0 } } });
  return {
    text: (text) => block({ type: 'text', text: '' }, { type: 'text_delta', text }),
    thought: (thinking) =>
      block(
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking: omitsThoughts ? '' : thinking },
      ),
    call(id, name, input) {
      const start = { type: 'tool_use', id, name, input: {} };
      block(start, { type: 'input_json_delta', partial_json: input });
      close();
    },
    error: (message) => send({ type: 'error', error: { type: 'api_error', message } }),
    end(tokens = 0, isCut) {
      close();
      const reason = isCut ? 'max_tokens' : types.includes('tool_use') ? 'tool_use' : 'end_turn';
      const usage = { input_tokens: tokens, output_tokens: 0 };
      send({ type: 'message_delta', delta: { stop_reason: reason }, usage });
      send({ type: 'message_stop' });
    },
  };
}

function geminiWriter(send, { body }) {
  const includesThoughts = body.generationConfig?.thinkingConfig?.includeThoughts;
  const parts = (list, more) =>
    send({ candidates: [{ content: { role: 'model', parts: list }, ...more }] });
  return {
    text: (text) => parts([{ text }]),
    thought: (text) => includesThoughts && parts([{ text, thought: true }]),
    call: (_, name, input) =>
      parts([{ functionCall: { name, args: JSON.parse(input) }, thoughtSignature: 'signed' }]),
    end: (_, isCut) => parts([], { finishReason: isCut ? 'MAX_TOKENS' : 'STOP' }),
  };
}

export const writers = {
  openai: chatWriter,
  'openai-responses': responsesWriter,
  anthropic: anthropicWriter,
  gemini: geminiWriter,
};
