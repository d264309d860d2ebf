// The MCP SDK's own servers on loopback: over HTTP with sessions, over SSE, and behind its OAuth router.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import {
  createMcpHandler,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import {
  InvalidGrantError,
  InvalidTokenError,
  mcpAuthRouter,
  requireBearerAuth,
  SSEServerTransport,
} from '@modelcontextprotocol/server-legacy';
import express from 'express';

export const mcpTool = (name, inputSchema = { type: 'object' }) => ({ name, inputSchema });

function relay(answer, response) {
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
  Readable.from(answer.body ?? []).pipe(response);
}

export class McpHost {
  origin = '';
  tools = [mcpTool('count')];
  /** Answers every call. */
  answer = ({ name }) => [{ type: 'text', text: `${name} ran` }];
  /** The headers of each request. */
  readonly headers = [];
  readonly accessTokens = new Set();
  readonly refreshTokens = new Set();
  readonly #sessions = new Map();
  readonly #app = express().use(express.json());
  readonly #listener = this.#app.listen(0, '127.0.0.1');

  /**
   * It serves `/mcp`, `/sse`, and `/private` for those who have signed in. `/modern` speaks only MCP 2026-07-28.
   * Given a `client`, it knows only that one and registers no others, like GitHub's and Slack's servers.
   */
  static async start(client?) {
    const host = new McpHost();
    await once(host.#listener, 'listening');
    host.origin = `http://127.0.0.1:${host.#listener.address().port}`;
    host.#route(client);
    return host;
  }

  /** As after a restart. */
  forgetSessions() {
    this.#sessions.clear();
  }

  stop() {
    this.#listener.close();
    this.#listener.closeAllConnections();
  }

  #route(client) {
    const provider = this.#oauthProvider();
    if (client) {
      provider.clientsStore = { getClient: (id) => (id === client.client_id ? client : undefined) };
    }
    const modern = createMcpHandler(() => this.#server(), { legacy: 'reject' });
    const resourceMetadataUrl = `${this.origin}/.well-known/oauth-protected-resource/private`;
    const urls = {
      issuerUrl: new URL(this.origin),
      resourceServerUrl: new URL('/private', this.origin),
    };
    this.#app
      .use(({ headers }, _, next) => (this.headers.push(headers), next()))
      .use(mcpAuthRouter({ provider, ...urls }))
      .use('/private', requireBearerAuth({ verifier: provider, resourceMetadataUrl }))
      .all(['/mcp', '/private'], (request, response) => this.#serveHttp(request, response))
      .all('/modern', async ({ method, headers, body }, response) => {
        const request = new Request(this.origin, { method, headers });
        relay(await modern.fetch(request, { parsedBody: body }), response);
      })
      .get('/sse', (_, response) => {
        const transport = new SSEServerTransport('/messages', response);
        this.#sessions.set(transport.sessionId, transport);
        return this.#server().connect(transport);
      })
      .post('/messages', (request, response) =>
        this.#sessions
          .get(request.query.sessionId)
          .handlePostMessage(request, response, request.body),
      );
  }

  async #serveHttp({ method, headers, body }, response) {
    const id = headers['mcp-session-id'];
    if (id && !this.#sessions.has(id)) return response.sendStatus(404);
    const transport =
      this.#sessions.get(id) ??
      new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (made) => void this.#sessions.set(made, transport),
      });
    if (!id) await this.#server().connect(transport);
    const answer = await transport.handleRequest(new Request(this.origin, { method, headers }), {
      parsedBody: body,
    });
    relay(answer, response);
  }

  #server() {
    const options = {
      capabilities: { tools: { listChanged: true } },
      instructions: 'Count twice.',
    };
    const server = new Server({ name: 'orchard', version: '1' }, options);
    server.setRequestHandler('tools/list', () => ({ tools: this.tools }));
    server.setRequestHandler('tools/call', async ({ params }) => ({
      content: await this.answer(params, server),
    }));
    return server;
  }

  /** Its user agrees at once. */
  #oauthProvider() {
    const [clients, challenges] = [new Map(), new Map()];
    const issue = () => {
      const [access, refresh] = [randomUUID(), randomUUID()];
      this.accessTokens.add(access);
      this.refreshTokens.add(refresh);
      return { access_token: access, refresh_token: refresh, token_type: 'bearer' };
    };
    return {
      clientsStore: {
        getClient: (id) => clients.get(id),
        registerClient: (client) => (clients.set(client.client_id, client), client),
      },
      authorize: (_, { redirectUri, state, codeChallenge }, response) => {
        const code = randomUUID();
        challenges.set(code, codeChallenge);
        response.redirect(`${redirectUri}?${new URLSearchParams({ code, state })}`);
      },
      challengeForAuthorizationCode: (_, code) => challenges.get(code),
      exchangeAuthorizationCode: issue,
      exchangeRefreshToken: (_, token) => {
        if (!this.refreshTokens.delete(token)) {
          throw new InvalidGrantError('It was used or revoked.');
        }
        return issue();
      },
      verifyAccessToken: (token) => {
        if (!this.accessTokens.has(token)) throw new InvalidTokenError('It has run out.');
        return { token, clientId: '', scopes: [], expiresAt: Date.now() / 1000 + 60 };
      },
    };
  }
}
