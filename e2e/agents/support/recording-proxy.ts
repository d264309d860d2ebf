import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';

export interface Refusal {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly body: object;
}

/** Stands before the mock model, which drops the fields that it has no use for, and keeps them. */
export class RecordingProxy {
  readonly bodies: string[] = [];
  readonly keys = new Set<string>();
  /** While this returns a refusal, that is the answer to each request. */
  refusal: (body: string) => Refusal | undefined = () => undefined;
  /** Added to each answer of the model. */
  headers: Record<string, string> = {};
  readonly #server = http.createServer((request, response) => {
    this.#forward(request, response).catch(() => response.destroy());
  });

  static async start(target: string): Promise<RecordingProxy> {
    const proxy = new RecordingProxy(new URL(target));
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  private constructor(private readonly target: URL) {}

  get origin(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #forward(request: http.IncomingMessage, response: http.ServerResponse) {
    const body = await buffer(request);
    this.bodies.push(body.toString());
    const { method, headers, url: path } = request;
    this.keys.add(headers['x-goog-api-key'] ?? headers.authorization?.replace('Bearer ', ''));
    const refusal = method === 'POST' ? this.refusal(body.toString()) : undefined;
    if (refusal) {
      response.writeHead(refusal.status, {
        'content-type': 'application/json',
        ...refusal.headers,
      });
      return void response.end(JSON.stringify(refusal.body));
    }
    const onward = http.request(this.target, { method, headers, path, agent: false });
    const [answer] = await once(onward.end(body), 'response');
    response.writeHead(answer.statusCode, { ...answer.headers, ...this.headers });
    // A stream that the agent drops at a Stop ends in an error, which is as it should be.
    pipeline(answer.setEncoding('utf8'), withNamespaces, response, () => onward.destroy());
  }
}

/** The mock cannot give a call the `namespace` of the Responses API, so tests write it into the name. */
async function* withNamespaces(events: AsyncIterable<string>) {
  for await (const text of events) {
    yield text.replace(/"name":"(\w+)::/g, '"namespace":"$1","name":"');
  }
}
