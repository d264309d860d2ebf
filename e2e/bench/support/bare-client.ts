import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { Scratch } from '../../../testing/scratch';
import { now } from './clock';
import { end } from './running-app';

/** The least that an ACP client can be: it writes lines to an agent, and reads its answers. */
export class BareClient {
  readonly #child;
  readonly #events = new EventEmitter();
  #lastId = 0;
  #sessionId = '';

  constructor(
    command: string,
    args: readonly string[],
    private readonly scratch: Scratch,
  ) {
    const { project: cwd, environment: env } = scratch;
    this.#child = spawn(command, args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
    createInterface({ input: this.#child.stdout }).on('line', (line) => {
      if (!line.startsWith('{')) return;
      const { id, method, params, result, error } = JSON.parse(line);
      if (!method) this.#events.emit(`answer ${id}`, result, error);
      else if (id !== undefined) this.#send({ id, error: { code: -32601, message: 'Not found' } });
      else if (/word\d/.test(params?.update?.content?.text)) this.#events.emit('streaming');
    });
  }

  async open() {
    await this.#request('initialize', { protocolVersion: 1, clientCapabilities: {} });
    const place = { cwd: this.scratch.project, mcpServers: [] };
    this.#sessionId = (await this.#request('session/new', place)).sessionId;
  }

  /** Lets a reply stream for a while, then times a cancel to the prompt's answer. */
  async timeCancel(text: string, afterMs: number) {
    const sessionId = this.#sessionId;
    const prompt = [{ type: 'text', text }];
    const answeredAt = this.#request('session/prompt', { sessionId, prompt }).then(now);
    await Promise.race([once(this.#events, 'streaming'), answeredAt]);
    await delay(afterMs);
    const cancelledAt = now();
    this.#send({ method: 'session/cancel', params: { sessionId } });
    return (await answeredAt) - cancelledAt;
  }

  close() {
    return end(this.#child);
  }

  async #request(method: string, params: object) {
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    const [result, error] = await once(this.#events, `answer ${id}`);
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  }

  #send(message: object) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }
}
