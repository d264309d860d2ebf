// The night's model. It works out each reply from the request alone, so a message that arrives twice
// really runs twice. It remembers only its refusals, and keeps a log for the judge.
import { LLMock } from '@copilotkit/aimock';
import { RecordingProxy, type Refusal } from '../agents/support/recording-proxy';
import { readConversation, type Conversation } from './conversation';
import { mishapOf, type PlannedSession } from './plan';
import type { Project } from './project';
import { callsFor } from './tool-calls';

export interface ModelRequest extends Conversation {
  readonly at: number;
  readonly answer: 'reply' | 'limit' | 429 | 529;
}

/** How long a usage limit lasts. */
const limitSeconds = 3;

const refusal = (status: number, type: string, more = {}): Refusal => ({
  status,
  body: { type: 'error', error: { type, message: 'Refused for the night', ...more } },
});

function limitRefusal({ agent }: PlannedSession, reset: number): Refusal {
  if (agent === 'codex') return refusal(429, 'usage_limit_reached', { resets_at: reset });
  const prefix = 'anthropic-ratelimit-unified';
  const headers = {
    [`${prefix}-status`]: 'rejected',
    [`${prefix}-reset`]: String(reset),
    [`${prefix}-representative-claim`]: 'five_hour',
    [`${prefix}-5h-utilization`]: '1',
    [`${prefix}-5h-reset`]: String(reset),
  };
  return { ...refusal(429, 'rate_limit_error'), headers };
}

export class NightModel {
  readonly requests: ModelRequest[] = [];
  /** By session: when its usage limit resets, in seconds since 1970. */
  readonly #resets = new Map<string, number>();
  readonly #mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' });
  #proxy: RecordingProxy;

  constructor(
    private readonly plan: readonly PlannedSession[],
    private readonly project: Project,
  ) {}

  /** Returns the server's origin. */
  async start(): Promise<string> {
    const response = (request) => this.#reply(readConversation(request));
    this.#mock.addFixtures([{ match: { predicate: () => true }, response }]);
    this.#proxy = await RecordingProxy.start(await this.#mock.start());
    this.#proxy.refusal = (body) => this.#receive(readConversation(JSON.parse(body)));
    return this.#proxy.origin;
  }

  stop(): Promise<void> {
    this.#proxy.stop();
    return this.#mock.stop();
  }

  #sessionOf({ name, isWork }: Conversation) {
    return isWork ? this.plan.find((session) => session.name === name) : undefined;
  }

  #receive(conversation: Conversation): Refusal | undefined {
    const session = this.#sessionOf(conversation);
    if (!session) return undefined;
    const answer = this.#answerTo(session, conversation);
    this.requests.push({ ...conversation, at: Date.now(), answer });
    if (answer === 'reply') return undefined;
    if (answer === 'limit') return limitRefusal(session, this.#resets.get(session.name));
    return refusal(answer, answer === 429 ? 'rate_limit_error' : 'overloaded_error');
  }

  #answerTo(session: PlannedSession, { tasks, results }: Conversation): ModelRequest['answer'] {
    const { name } = session;
    const task = tasks.at(-1);
    const now = Date.now() / 1000;
    if (mishapOf(session, 'limit', task) && results > 0 && !this.#resets.has(name)) {
      this.#resets.set(name, Math.ceil(now) + limitSeconds);
    }
    if (now < (this.#resets.get(name) ?? 0)) return 'limit';

    const planned = mishapOf(session, 'refusal', task);
    const refused = this.requests.filter(
      (one) => one.name === name && one.answer === planned?.status,
    );
    return planned && refused.length < planned.times ? planned.status : 'reply';
  }

  #reply(conversation: Conversation) {
    const session = this.#sessionOf(conversation);
    // This answers a request for a title. Claude Code and Codex want JSON, so they quote a prompt instead,
    // as they do whenever that request fails. The tray must still tell the sessions apart.
    if (!session) return { content: `Plant the ${conversation.name}` };
    const task = conversation.tasks.at(-1);
    const call = callsFor(session, task, this.project)[conversation.results];
    if (!call) return { content: `All tests pass after ${task}.` };
    return { toolCalls: [{ name: call.tool, arguments: JSON.stringify(call.input) }] };
  }
}
