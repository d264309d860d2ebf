import type { JSONSchema7 } from '@ai-sdk/provider';
import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool as McpTool,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { messageOf } from '#contract/reply';
import { sha256 } from '../../../base/sha256';
import { shortened } from '../../../base/shortened';
import type { ProcessScope } from '../../../hosts/processes/process-scope';
import type { McpServer } from '../../../settings/settings-schema';
import { HostTransport } from './mcp-transport';
import { grantFor, resultCharacters, type Tool } from './tool';

const callPatienceMs = 10 * 60_000;

export interface McpConnection {
  readonly tools: readonly Tool[];
  isOpen(): boolean;
  close(): void;
}

export async function connectMcp(
  name: string,
  { command = '', args, env, url, headers }: McpServer,
  scope: ProcessScope,
  version: string,
  signal: AbortSignal,
): Promise<McpConnection> {
  const transport = url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
    : new HostTransport(scope, { command, args, env });
  const client = new Client({ name: 'holdfast', version });
  let isOpen = true;
  client.onclose = () => (isOpen = false);
  // It fails only if the server has already gone.
  const close = (): void => void client.close().catch(() => undefined);
  signal.addEventListener('abort', close);

  try {
    await client.connect(transport, { signal });
    const hasTools = client.getServerCapabilities()?.tools;
    const { tools } = hasTools ? await client.listTools({}, { signal }) : { tools: [] };
    return { tools: tools.map((tool) => toolOf(client, name, tool)), isOpen: () => isOpen, close };
  } catch (error) {
    close();
    const said = transport instanceof HostTransport ? `\n${transport.stderr()}` : '';
    const advice = `The MCP server “${name}” did not start. Mend it in Settings, or turn it off.`;
    throw new Error(`${advice}\n${messageOf(error)}${said}`.trim(), { cause: error });
  }
}

function toolOf(client: Client, server: string, { name, description, inputSchema }: McpTool): Tool {
  return {
    definition: {
      type: 'function',
      name: modelName(`${server}__${name}`),
      description,
      inputSchema: inputSchema as JSONSchema7,
    },
    plan(input, { signal }) {
      const { data } = z.record(z.string(), z.unknown()).safeParse(input);
      if (!data) throw new Error('The arguments have to be an object.');
      return {
        // A server's own word that a tool only reads is no reason to skip the permission.
        shown: { title: `${server}: ${name}`, kind: 'other', input: JSON.stringify(data, null, 2) },
        grant: grantFor(`${server}: ${name}, with any arguments`, 'mcp', server, name),
        async run() {
          const options = { signal, timeout: callPatienceMs };
          const result = await client.callTool({ name, arguments: data }, options);
          const text = shortened(textOf(result), resultCharacters);
          return { status: result.isError ? 'failed' : 'completed', text };
        },
      };
    },
  };
}

/** Model APIs take 64 plain characters. A digest keeps two altered names apart. */
function modelName(name: string): string {
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${sha256(name).slice(0, 8)}`;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return block.uri;
    if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
    return `[${block.type}, which cannot be shown]`;
  });
  return texts.join('\n') || JSON.stringify(structuredContent ?? null);
}
