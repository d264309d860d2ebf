// A model server on loopback that refuses what the real ones refuse, and otherwise does what a test
// tells it to, breaking off in mid-reply included.
import { once } from 'node:events';
import http from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { refusalOf, signature } from './model-rules';
import { writers } from './model-writers';

export const apis = ['openai', 'openai-responses', 'anthropic'] as const;

const apiByPath = [
  [/^(\/api)?\/v1\/chat\/completions$/, 'openai'],
  [/^\/v1\/responses$/, 'openai-responses'],
  [/^\/v1\/messages$/, 'anthropic'],
  [/^\/v1beta\/models\/.*:streamGenerateContent/, 'gemini'],
];

/** The Responses API lists a reply's thoughts, text and calls one by one. */
function fromItems(input) {
  const messages = [];
  for (const { type, role = 'assistant', content = [], output } of input) {
    const last = messages.at(-1);
    const blocks = Array.isArray(content) ? content : [{ text: content }];
    const result = output?.startsWith('{"error":') ? JSON.parse(output).error : output;
    if (type === 'function_call_output') messages.push({ role: 'tool', content: result });
    else if (role === 'assistant' && last?.role === role) last.content.push(...blocks);
    else messages.push({ role: role === 'developer' ? 'system' : role, content: [...blocks] });
  }
  return messages;
}

/** A request's messages in one form for every API: one entry for each text or result. */
function messagesOf({ system = [], input = [], contents = [], messages = fromItems(input) }) {
  return [
    ...system.map(({ text }) => ({ role: 'system', content: text })),
    ...contents.map(({ role, parts }) => ({ role, content: parts })),
    ...messages,
  ].flatMap(({ role, content }) => {
    const blocks = Array.isArray(content) ? content : [{ text: content }];
    if (role === 'assistant') {
      return { role, text: blocks.map(({ text }) => text ?? '').join('') };
    }
    return blocks.map((block) =>
      block.type === 'tool_result'
        ? { role: 'tool', text: block.content }
        : { role, text: block.text ?? '[image]' },
    );
  });
}

/** The body and headers with which an API asks for a wait. Gemini gives the wait only in the body. */
function askToWait(api, { status, waitSeconds }) {
  const message = 'Too many requests';
  if (api !== 'gemini') return [{ error: { message } }, { 'retry-after': waitSeconds }];
  const details = [
    { '@type': 'type.googleapis.com/google.rpc.QuotaFailure' },
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${waitSeconds}s` },
  ];
  return [{ error: { code: status, message, status: 'RESOURCE_EXHAUSTED', details } }];
}

export class ModelServer {
  readonly requests = [];
  /** Why it refused requests by the real servers' rules. */
  readonly refusals = [];
  /** Requests for a title are kept apart, since they run beside a turn. */
  readonly titleRequests = [];
  title = '';
  /** Answers by path, for what a local server tells of itself. Each is given the request's body. */
  routes = {};
  url = '';
  /** When set, a request without this key is refused. */
  key: string | undefined;
  /** The steps for a request that no reply is queued for. */
  otherwise: (request) => unknown[] = () => [{ text: 'Done.' }];
  #replies = [];
  #lastCallId = 0;
  readonly #phases = new Map();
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

  /** A `fetch` that brings this server the requests for any address, so that it can stand in for a hosted one. */
  readonly fetch = (input, init) => {
    const { hostname, pathname, search } = new URL(input);
    const headers = new Headers(init?.headers);
    headers.set('x-forwarded-host', hostname);
    return fetch(new URL(pathname + search, this.url), { ...init, headers });
  };

  /**
   * Queues the answer to one request. It is a refusal, `{ status, message, code, headers, waitSeconds }`, or
   * steps: `{ text, phase }`, `{ thought }`, `{ call, input, id }`, `{ tokens }`, `{ error }`, `'drop'`,
   * `'end'`, `'hang'`, `'reset'`, `'cut'` (at the output limit), or a function to wait for, which is given the writer, request and response.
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

    const key =
      headers['x-api-key'] ??
      headers['x-goog-api-key'] ??
      headers.authorization?.replace('Bearer ', '');
    if (this.key && key !== this.key) return refuse({ status: 401, message: `Bad key: ${key}` });
    const body = JSON.parse((await readBody(request)) || 'null');
    if (this.routes[url]) return json(...this.routes[url](body));
    if (url.startsWith('/v1/models')) {
      return json(200, { data: [{ id: 'm', context_length: 64_000 }, { id: 'other' }] });
    }
    const api = apiByPath.find(([path]) => path.test(url))?.[1];
    if (!api) return refuse({ status: 404, raw: 'Not found' });

    const seen = { api, body, key, messages: messagesOf(body), isClosed: false };
    seen.closed = new Promise((resolve) => response.on('close', resolve));
    response.on('close', () => (seen.isClosed = true));
    const isForTitle = !body.tools && /\n\nWrite a title/.test(seen.messages.at(-1).text);
    (isForTitle ? this.titleRequests : this.requests).push(seen);
    const phases = this.#phases;
    const message = refusalOf(api, body, { host: headers['x-forwarded-host'], url, phases });
    if (message) return (this.refusals.push(message), refuse({ status: 400, message }));

    const steps = isForTitle
      ? [{ text: this.title }]
      : (this.#replies.shift() ?? this.otherwise(seen));
    if (steps[0]?.waitSeconds) return json(steps[0].status, ...askToWait(api, steps[0]));
    if (steps[0]?.status) return refuse(steps[0]);
    if (steps[0] === 'reset') return response.socket.resetAndDestroy();

    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const send = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    const sign = (place) => signature(body, body.messages.length, place);
    const writer = writers[api](send, { body, sign, phases });
    for (const step of steps) {
      if (step === 'hang') return;
      if (step === 'drop') return response.socket.end();
      if (step === 'end') return response.end();
      if (typeof step === 'function') {
        await step(writer, seen, response);
        continue;
      }
      if (step.text) writer.text(step.text, step.phase);
      if (step.thought) writer.thought(step.thought);
      if (step.error) return (writer.error(step.error), response.end());
      if (step.call) {
        const input =
          typeof step.input === 'string' ? step.input : JSON.stringify(step.input ?? {});
        writer.call(step.id ?? `call_${++this.#lastCallId}`, step.call, input);
      }
    }
    writer.end(steps.find((step) => step.tokens)?.tokens, steps.includes('cut'));
    response.end();
  }
}
