import { LLMock, type ChatCompletionRequest, type ChatMessage } from '@copilotkit/aimock';
import { RecordingProxy, type Refusal } from './recording-proxy';

/** `preface` is what the model says in the same response, before it makes the call. */
export type ToolCall = { tool: string; input: object; preface?: string };
type Words = { say: string } | { stream: string };
/** An endless call is made again after each result. A slow one's arguments come piece by piece. */
type Reply =
  | Words
  | (ToolCall & { afterwards?: Words; isEndless?: boolean; isSlow?: boolean })
  | { calls: ToolCall[]; afterwards: Words };

/** The numbered words that follow a streamed reply's opening. It outlasts any test. */
const endlessWords = Array.from({ length: 4000 }, (_, index) => `word${index}`).join(' ');

function textOf({ content }: ChatMessage): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map((part) => part.text ?? '').join('\n');
}

/** A model on loopback, in the OpenAI, Anthropic and Gemini dialects. It replies by content. */
export class ModelServer {
  readonly #mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' });
  readonly #replies = new Map<string, Reply>();
  readonly #requests = new Map<string, ChatCompletionRequest>();
  readonly #cues: string[] = [];
  #proxy: RecordingProxy;

  static async start(): Promise<ModelServer> {
    const server = new ModelServer();
    server.#proxy = await RecordingProxy.start(await server.#mock.start());
    return server;
  }

  private constructor() {
    const isStreamed = (request) =>
      ['stream', 'isSlow'].some((key) => key in this.#replyTo(request));
    const response = (request) => this.#respond(request);
    this.#mock.addFixtures([
      { match: { predicate: isStreamed }, response, latency: 50, chunkSize: 8 },
      { match: { predicate: () => true }, response },
    ]);
  }

  get origin(): string {
    return this.#proxy.origin;
  }

  get keys(): string[] {
    return [...this.#proxy.keys];
  }

  /** Sets the reply to a message. After a tool's result, the model says `Finished: <message>`. */
  on(message: string, reply: Reply): void {
    this.#replies.set(message, reply);
  }

  /** Refuses every request from now on, or until a time. Call it with nothing to answer again. */
  refuse(refusal?: Refusal, until = Infinity): void {
    this.#proxy.refusal = () => (Date.now() < until ? refusal : undefined);
  }

  addHeaders(headers: Record<string, string>): void {
    this.#proxy.headers = headers;
  }

  /** How often a text stands in the messages of the latest request in answer to a message. */
  timesSaid(message: string, text = message): number {
    return JSON.stringify(this.#requests.get(message)?.messages ?? []).split(text).length - 1;
  }

  get requestCount(): number {
    return this.#cues.length;
  }

  timesAsked(message: string): number {
    return this.#cues.filter((cue) => cue === message).length;
  }

  /** The latest request in answer to a message. */
  request(message: string) {
    const request = this.#requests.get(message);
    if (!request) throw new Error(`The model was never asked “${message}”.`);
    const from = (role: string) =>
      request.messages
        .filter((one) => one.role === role)
        .map(textOf)
        .join('\n');
    return { model: request.model, user: from('user'), assistant: from('assistant') };
  }

  /** The latest request that holds a message and offers tools, in the agent's own dialect. */
  rawRequest(message: string) {
    const bodies = this.#proxy.bodies.filter((body) => body.includes(message));
    return bodies.map((body) => JSON.parse(body)).findLast(({ tools }) => tools?.length);
  }

  stop(): Promise<void> {
    this.#proxy.stop();
    return this.#mock.stop();
  }

  /** The newest known message. Agents join the messages of stopped turns, and add their own. */
  #cueOf({ messages, tools }: ChatCompletionRequest): string {
    // Side requests, such as for a title, quote the conversation but offer no tools.
    if (!tools?.length) return '';
    const said = messages
      .filter(({ role }) => role === 'user')
      .map(textOf)
      .join('\n');
    const cues = [...this.#replies.keys()].filter((cue) => said.includes(cue));
    return cues.sort((a, b) => said.lastIndexOf(b) - said.lastIndexOf(a))[0] ?? '';
  }

  #replyTo(request: ChatCompletionRequest): Reply {
    const cue = this.#cueOf(request);
    const reply = this.#replies.get(cue) ?? { say: 'Orchard work' };
    const { messages } = request;
    const asked = messages.findLastIndex((one) => one.role === 'user' && textOf(one).includes(cue));
    const answered = messages.slice(asked).filter(({ role }) => role === 'tool').length;
    if ('calls' in reply) return reply.calls[answered] ?? reply.afterwards;
    if (!('tool' in reply) || reply.isEndless) return reply;
    return answered > 0 ? (reply.afterwards ?? { say: `Finished: ${cue}` }) : reply;
  }

  #respond(request: ChatCompletionRequest) {
    const cue = this.#cueOf(request);
    this.#cues.push(cue);
    this.#requests.set(cue, request);
    const reply = this.#replyTo(request);
    if ('say' in reply) return { content: reply.say };
    if ('stream' in reply) return { content: `${reply.stream} ${endlessWords}` };
    const toolCalls = [{ name: reply.tool, arguments: JSON.stringify(reply.input) }];
    return reply.preface ? { content: reply.preface, toolCalls } : { toolCalls };
  }
}
