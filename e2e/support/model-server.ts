// A model server on loopback that speaks OpenAI's and Anthropic's streaming APIs, and does what a
// test tells it to, breaking off in mid-reply included.
import { once } from 'node:events';
import http from 'node:http';
import { text as readBody } from 'node:stream/consumers';

export const apis = ['openai', 'anthropic'] as const;

function openaiWriter(send) {
  let calls = 0;
  const delta = (body, finish = null) =>
    send({ id: 'reply', choices: [{ index: 0, delta: body, finish_reason: finish }] });
  return {
    text: (content) => delta({ content }),
    thought: (text) => delta({ reasoning_content: text }),
    call: (id, name, input) =>
      delta({ tool_calls: [{ index: calls++, id, function: { name, arguments: input } }] }),
    error: (message) => send({ error: { message } }),
    end(tokens) {
      delta({}, calls > 0 ? 'tool_calls' : 'stop');
      if (tokens) send({ choices: [], usage: { prompt_tokens: tokens, completion_tokens: 0 } });
    },
  };
}

function anthropicWriter(send) {
  let index = -1;
  let open = null;
  let hasCalls = false;
  const close = () => {
    if (open) send({ type: 'content_block_stop', index });
    open = null;
  };
  const block = (start, ...deltas) => {
    if (open !== start.type) {
      close();
      open = start.type;
      send({ type: 'content_block_start', index: ++index, content_block: start });
    }
    for (const delta of deltas) send({ type: 'content_block_delta', index, delta });
  };
  send({ type: 'message_start', message: { id: 'reply', usage: { input_tokens: 0 } } });
  return {
    text: (text) => block({ type: 'text', text: '' }, { type: 'text_delta', text }),
    thought: (thinking) =>
      block(
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature: 'signed' },
      ),
    call(id, name, input) {
      hasCalls = true;
      const start = { type: 'tool_use', id, name, input: {} };
      block(start, { type: 'input_json_delta', partial_json: input });
      close();
    },
    error: (message) => send({ type: 'error', error: { type: 'api_error', message } }),
    end(tokens = 0) {
      close();
      const delta = { stop_reason: hasCalls ? 'tool_use' : 'end_turn' };
      send({ type: 'message_delta', delta, usage: { input_tokens: tokens, output_tokens: 0 } });
      send({ type: 'message_stop' });
    },
  };
}

/** A request's messages in one form for both APIs: one entry for each text or result. */
function messagesOf({ system = [], messages }) {
  return [...system.map(({ text }) => ({ role: 'system', content: text })), ...messages].flatMap(
    ({ role, content }) => {
      const blocks = Array.isArray(content) ? content : [{ text: content }];
      if (role === 'assistant') {
        return { role, text: blocks.map(({ text }) => text ?? '').join('') };
      }
      return blocks.map((block) =>
        block.type === 'tool_result'
          ? { role: 'tool', text: block.content }
          : { role, text: block.text ?? '[image]' },
      );
    },
  );
}

export class ModelServer {
  readonly requests = [];
  url = '';
  /** When set, a request without this key is refused. */
  key: string | undefined;
  #replies = [];
  #lastCallId = 0;
  readonly #server = http.createServer((request, response) => void this.#answer(request, response));

  static async start() {
    const server = new ModelServer();
    await once(server.#server.listen(0, '127.0.0.1'), 'listening');
    server.url = `http://127.0.0.1:${server.#server.address().port}/v1`;
    return server;
  }

  /** Settings that make the built-in agent, on this server, the default. */
  settings(api = 'openai', model = {}, provider = {}) {
    const mock = { api, baseUrl: this.url, models: [{ id: 'm', ...model }], ...provider };
    return { defaultAgent: 'builtin', providers: { mock } };
  }

  /**
   * Queues the answer to one request. It is a refusal, `{ status, message, code, headers }`, or
   * steps: `{ text }`, `{ thought }`, `{ call, input }`, `{ tokens }`, `{ error }`, `'drop'`,
   * `'end'`, `'hang'`, or a function to wait for, which is given the writer, request and response.
   */
  reply(...steps) {
    this.#replies.push(steps);
    return this;
  }

  /** The texts of one role in the last request. */
  said(role: string): string[] {
    const { messages } = this.requests.at(-1);
    return messages.filter((message) => message.role === role).map(({ text }) => text);
  }

  /** The roles in the last request, after the system's. */
  get roles(): string[] {
    return this.requests.at(-1).messages.flatMap(({ role }) => (role === 'system' ? [] : role));
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(request, response) {
    const { url, headers } = request;
    const json = (status, body, more = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...more })
        .end(JSON.stringify(body));
    const refuse = ({ status, message = 'Refused', code, raw, headers: more }) =>
      raw
        ? response.writeHead(status).end(raw)
        : json(status, { type: 'error', error: { type: 'error', message, code } }, more);

    const key = headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '');
    if (this.key && key !== this.key) return refuse({ status: 401, message: `Bad key: ${key}` });
    if (url.startsWith('/v1/models')) {
      return json(200, { data: [{ id: 'm', context_length: 64_000 }, { id: 'other' }] });
    }
    const writerFor = { '/v1/chat/completions': openaiWriter, '/v1/messages': anthropicWriter }[
      url
    ];
    if (!writerFor) return refuse({ status: 404, raw: 'Not found' });

    const body = JSON.parse(await readBody(request));
    const seen = { body, key, messages: messagesOf(body), isClosed: false };
    seen.closed = new Promise((resolve) => response.on('close', resolve));
    response.on('close', () => (seen.isClosed = true));
    this.requests.push(seen);
    const steps = this.#replies.shift() ?? [{ text: 'Done.' }];
    if (steps[0]?.status) return refuse(steps[0]);

    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const writer = writerFor((event) => response.write(`data: ${JSON.stringify(event)}\n\n`));
    for (const step of steps) {
      if (step === 'hang') return;
      if (step === 'drop') return response.socket.end();
      if (step === 'end') return response.end();
      if (typeof step === 'function') {
        await step(writer, seen, response);
        continue;
      }
      if (step.text) writer.text(step.text);
      if (step.thought) writer.thought(step.thought);
      if (step.error) return (writer.error(step.error), response.end());
      if (step.call) {
        const input =
          typeof step.input === 'string' ? step.input : JSON.stringify(step.input ?? {});
        writer.call(`call_${++this.#lastCallId}`, step.call, input);
      }
    }
    writer.end(steps.find((step) => step.tokens)?.tokens);
    response.end();
  }
}
