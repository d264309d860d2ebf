import {
  Client,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  UnauthorizedError,
  type CallToolResult,
  type Transport,
  type VersionNegotiationMode,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { messageOf } from '#contract/reply';
import { pathRulesOf } from '../../base/path-rules';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { McpServer } from '../../settings/settings-schema';
import { HostTransport } from './host-transport';
import { expanded, tokenNameOf, type McpParts } from './mcp-server';
import { StoredGrant } from './oauth';

const callPatienceMs = 10 * 60_000;
const mostPages = 64;
const unsupportedVersion = -32022;

const toolShape = z.object({
  name: z.string().min(1),
  description: z.string().nullish(),
  inputSchema: z.record(z.string(), z.unknown()).nullish(),
});
/** `listTools` in @modelcontextprotocol/client 2.6 rejects the whole list if one tool is malformed. */
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export type McpTool = z.infer<typeof toolShape>;

export class NeedsSignInError extends Error {
  constructor() {
    super('It needs you to sign in, under MCP servers in Settings.');
  }
}

/** A connection to one MCP server, used by a runtime or by the test in Settings. */
export class McpConnection {
  tools: readonly McpTool[] = [];
  /** Warnings about tools that were left out. */
  problems: readonly string[] = [];
  #client: Client | undefined;
  #exitReason = (): string => '';

  constructor(
    private readonly parts: McpParts,
    private readonly entry: McpServer,
    private readonly scope: ProcessScope,
    private readonly unwanted: AbortSignal,
  ) {}

  get isOpen(): boolean {
    return this.#client !== undefined;
  }

  get instructions(): string | undefined {
    return this.#client?.getInstructions();
  }

  async open(): Promise<void> {
    this.close();
    const server = await expanded(this.parts, this.entry, this.scope.folder);
    try {
      await this.#connect(server, server.type === 'sse').catch((error: unknown) => {
        // From MCP 2026-07-28 on, a server may have no `initialize`. Negotiating comes second, because its
        // probe makes some older programs exit, and others never answer it.
        if (refusesVersion(error)) return this.#connect(server, false, 'auto');
        // An entry with no `type` may be an older server that speaks only SSE, so try that next.
        const isOlder = !server.type && [400, 404, 405].includes(statusOf(error));
        if (!isOlder) throw error;
        return this.#connect(server, true).catch(() => Promise.reject(error as Error));
      });
    } catch (error) {
      throw this.#explained(error);
    }
  }

  async call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const attempt = async (): Promise<CallToolResult> => {
      if (!this.#client) await this.open();
      if (!this.#client) throw new Error('The server has ended.');
      return this.#client.callTool({ name, arguments: input }, { signal, timeout: callPatienceMs });
    };
    return attempt()
      .catch((error: unknown) => {
        // A 404 means that the server restarted and lost the session. The call did not run, so it is safe to
        // retry.
        if (statusOf(error) !== 404) throw error;
        this.close();
        return attempt();
      })
      .catch((error: unknown) => Promise.reject(this.#explained(error)));
  }

  close(): void {
    // Closing fails only if the server has already gone.
    this.#client?.close().catch(() => undefined);
    this.#client = undefined;
  }

  async #connect(
    server: McpServer,
    isSse: boolean,
    mode: VersionNegotiationMode = 'legacy',
  ): Promise<void> {
    const onChanged = (): void => void this.#list(client).catch(() => undefined);
    const client: Client = new Client(
      { name: 'holdfast', version: this.parts.version },
      {
        versionNegotiation: { mode },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
      },
    );
    client.onclose = () => this.#client === client && (this.#client = undefined);
    // A reconnected SSE stream belongs to a new, uninitialized session. Close, so that the next call connects
    // afresh.
    client.onerror = (error) =>
      error instanceof SseError && this.#client === client && this.close();
    try {
      await client.connect(this.#transportFor(server, isSse), { signal: this.unwanted });
      await this.#list(client);
      this.unwanted.throwIfAborted();
      this.#client = client;
    } catch (error) {
      client.close().catch(() => undefined);
      throw error;
    }
  }

  #transportFor(
    { url, headers, command = '', args, env, cwd = '.' }: McpServer,
    isSse: boolean,
  ): Transport {
    const { providers } = this.parts;
    if (!url) {
      const own = this.scope.folder.cwd;
      const program = { command, args, env: { ...providers.blankedKeyVariables(), ...env } };
      const transport = new HostTransport(this.scope, program, {
        cwd: pathRulesOf(own).resolve(own, cwd),
        unwanted: this.unwanted,
      });
      this.#exitReason = () => transport.exitReason();
      return transport;
    }
    const isSignedIn = providers.keys.has(tokenNameOf(url));
    const options = {
      fetch: providers.fetch,
      requestInit: { headers },
      authProvider: isSignedIn ? new StoredGrant(providers.keys, url) : undefined,
    };
    return new (isSse ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url), options);
  }

  async #list(client: Client): Promise<void> {
    const listed: unknown[] = [];
    let cursor: string | null | undefined;
    for (let pages = client.getServerCapabilities()?.tools ? mostPages : 0; pages > 0; pages--) {
      const request = { method: 'tools/list', params: cursor ? { cursor } : {} };
      const page = await client.request(request, toolPage, { signal: this.unwanted });
      listed.push(...page.tools);
      if (!(cursor = page.nextCursor)) break;
    }
    const sound = listed.flatMap((tool) => toolShape.safeParse(tool).data ?? []);
    this.tools = [...new Map(sound.map((tool) => [tool.name, tool])).values()];
    const unsound = listed.length - sound.length;
    this.problems =
      unsound > 0
        ? [`${unsound} of its tools cannot be read, and ${unsound === 1 ? 'is' : 'are'} left out.`]
        : [];
  }

  #explained(error: unknown): Error {
    const status = statusOf(error);
    const hasOwnKey = Object.keys(this.entry.headers).some((name) => /^authorization$/i.test(name));
    if (
      error instanceof NeedsSignInError ||
      error instanceof UnauthorizedError ||
      (status === 401 && !hasOwnKey)
    ) {
      return new NeedsSignInError();
    }
    const said = [
      status && `It answered with status ${status}.`,
      messageOf(error),
      !this.#client && this.#exitReason(),
    ];
    return new Error(said.filter(Boolean).join('\n').trim().slice(0, 2000), { cause: error });
  }
}

/** Over HTTP, @modelcontextprotocol/client 2.6 gives the server's JSON-RPC error only as text. */
function refusesVersion(error: unknown): boolean {
  if (error instanceof ProtocolError) return error.code === unsupportedVersion;
  return statusOf(error) === 400 && messageOf(error).includes(String(unsupportedVersion));
}

function statusOf(error: unknown): number {
  if (error instanceof SdkHttpError) return error.status;
  return (error instanceof SseError && error.code) || 0;
}
