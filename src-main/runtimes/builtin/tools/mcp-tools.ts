import { setTimeout as delay } from 'node:timers/promises';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { messageOf } from '#contract/reply';
import type { BlobStore } from '../../../attachments/blob-store';
import { sha256 } from '../../../base/sha256';
import { shortened } from '../../../base/shortened';
import type { ProcessScope } from '../../../hosts/processes/process-scope';
import type { McpServer } from '../../../settings/settings-schema';
import { McpConnection, type McpTool } from '../../mcp/connection';
import type { McpParts } from '../../mcp/mcp-server';
import type { ImagePart, ToolResult } from '../context';
import { imageOf } from './images';
import { portableSchema } from './portable-schema';
import { grantFor, resultCharacters, type Tool } from './tool';

/** How long the first and later messages wait for a server to start. A slow server joins mid-turn. */
const firstWaitMs = 20_000;
const laterWaitMs = 1500;
const instructionCharacters = 4000;

interface Server {
  readonly name: string;
  readonly connection: McpConnection;
  opening?: Promise<void>;
  failure?: string;
}

/** Provides the tools of a runtime's MCP servers. If a server fails, only that server's tools are lost. */
export class McpTools {
  readonly #servers: readonly Server[];
  #told = new Set<string>();
  #waitMs = firstWaitMs;

  constructor(
    private readonly parts: McpParts & { readonly blobs: BlobStore },
    entries: readonly (readonly [string, McpServer])[],
    scope: ProcessScope,
    private readonly unwanted: AbortSignal,
  ) {
    this.#servers = entries.map(([name, entry]) => ({
      name,
      connection: new McpConnection(parts, entry, scope, unwanted),
    }));
    unwanted.addEventListener('abort', () => this.close());
  }

  get tools(): Tool[] {
    return this.#servers.flatMap((server) =>
      server.failure ? [] : server.connection.tools.map((tool) => this.#toolOf(server, tool)),
    );
  }

  get instructions(): string {
    return this.#servers
      .flatMap(({ name, connection: { instructions } }) =>
        instructions
          ? `The MCP server “${name}” says of its tools:\n${shortened(instructions, instructionCharacters)}`
          : [],
      )
      .join('\n\n');
  }

  async connect(): Promise<void> {
    const closed = this.#servers.filter(
      ({ connection, opening }) => !connection.isOpen && !opening,
    );
    for (const server of closed) {
      server.opening = server.connection
        .open()
        .then(
          () => void (server.failure = undefined),
          (error: unknown) => void (server.failure = messageOf(error)),
        )
        .finally(() => (server.opening = undefined));
    }
    const patience = delay(this.#waitMs, null, { ref: false });
    this.#waitMs = laterWaitMs;
    await Promise.race([
      Promise.all(closed.map(({ opening }) => Promise.resolve(opening))),
      patience,
    ]);
    this.unwanted.throwIfAborted();
  }

  /**
   * Returns the problems that the user has not been told about. They are compared by `what` alone, because
   * the wording of `why` depends on which end of the connection noticed the failure first.
   */
  takeNewProblems(): string[] {
    const problems = this.#servers.flatMap(({ name, connection, opening, failure }) => {
      const server = `The MCP server “${name}”`;
      if (failure) {
        return { what: `${server} did not start, so its tools are left out.`, why: failure };
      }
      if (opening) {
        return {
          what: `${server} is still starting.`,
          why: 'Its tools are added when it answers.',
        };
      }
      return connection.problems.map((why) => ({ what: `${server}:`, why }));
    });
    const fresh = problems.filter(({ what }) => !this.#told.has(what));
    this.#told = new Set(problems.map(({ what }) => what));
    return fresh.map(({ what, why }) => `${what} ${why}`);
  }

  close(): void {
    for (const { connection } of this.#servers) connection.close();
  }

  #toolOf({ name: server, connection }: Server, { name, description, inputSchema }: McpTool): Tool {
    return {
      isFromMcp: true,
      definition: {
        type: 'function',
        name: modelName(`${server}__${name}`),
        description: description ?? undefined,
        inputSchema: portableSchema(inputSchema ?? {}),
      },
      plan: (input, { signal }) => {
        const { data } = z.record(z.string(), z.unknown()).safeParse(input);
        if (!data) throw new Error('The arguments have to be an object.');
        return {
          // The kind is always `other`: a server's claim that its tool only reads is no reason to skip the
          // permission.
          shown: {
            title: `${server}: ${name}`,
            kind: 'other',
            input: JSON.stringify(data, null, 2),
          },
          grant: grantFor(`${server}: ${name}, with any arguments`, 'mcp', server, name),
          run: async () => resultOf(await connection.call(name, data, signal), this.parts.blobs),
        };
      },
    };
  }
}

/** Model APIs allow 64 plain characters, and Gemini no leading digit. A hash keeps altered names unique. */
function modelName(name: string): string {
  if (/^[a-z_][\w-]{0,63}$/i.test(name)) return name;
  return `${name.replace(/[^\w-]|^[\d-]/g, '_').slice(0, 55)}_${sha256(name).slice(0, 8)}`;
}

async function resultOf(
  { content, structuredContent, isError }: CallToolResult,
  blobs: BlobStore,
): Promise<ToolResult> {
  const images: ImagePart[] = [];
  const texts: string[] = [];
  for (const block of content) {
    if (block.type === 'text') texts.push(block.text);
    else if (block.type === 'resource_link') texts.push(block.uri);
    else if (block.type === 'resource' && 'text' in block.resource) texts.push(block.resource.text);
    else {
      const bytes = block.type === 'image' && Buffer.from(block.data, 'base64');
      const image = bytes && (await imageOf('The tool’s image', bytes, blobs).catch(() => null));
      if (image) images.push(image);
      texts.push(image ? '[An image, which follows]' : `[${block.type}, which cannot be shown]`);
    }
  }
  const text = shortened(
    texts.join('\n') || JSON.stringify(structuredContent ?? null),
    resultCharacters,
  );
  return { status: isError ? 'failed' : 'completed', text, ...(images.length > 0 && { images }) };
}
