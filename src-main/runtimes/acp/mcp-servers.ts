import type * as acp from '@agentclientprotocol/sdk';
import { messageOf } from '#contract/reply';
import { isWindowsPath } from '../../base/path-rules';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { McpServer } from '../../settings/settings-schema';
import { expanded, tokenNameOf, type McpParts } from '../mcp/mcp-server';
import type { LaunchedAgent } from './launched-agent';

/** Converts MCP server entries to ACP's format. `problems` explains each server that had to be left out. */
export async function mcpServersFor(
  parts: McpParts,
  entries: readonly (readonly [string, McpServer])[],
  agent: LaunchedAgent,
  scope: ProcessScope,
): Promise<{ mcpServers: acp.McpServer[]; problems: string[] }> {
  const mcpServers: acp.McpServer[] = [];
  const problems: string[] = [];
  for (const [name, entry] of agent.quirks.ignoresMcp ? [] : entries) {
    try {
      const server = await expanded(parts, entry, scope.folder);
      const { url } = server;
      mcpServers.push(
        url ? await remote(parts, name, { ...server, url }, agent) : program(name, server, scope),
      );
    } catch (error) {
      problems.push(`The MCP server “${name}” is left out. ${messageOf(error)}`);
    }
  }
  return { mcpServers, problems };
}

function program(
  name: string,
  { command = '', args, env, cwd }: McpServer,
  scope: ProcessScope,
): acp.McpServer {
  scope.roles.expectServer({ command, args });
  if (!cwd) return { name, command, args, env: pairsOf(env) };
  if (isWindowsPath(scope.folder.cwd)) {
    throw new Error('On Windows, only the built-in agent supports a server’s “cwd” setting.');
  }
  // ACP has no field for a server's working directory, so a shell changes to it first.
  return {
    name,
    command: '/bin/sh',
    args: ['-c', 'cd -- "$0" && exec "$@"', cwd, command, ...args],
    env: pairsOf(env),
  };
}

async function remote(
  { providers }: McpParts,
  name: string,
  { type: given, url, headers }: McpServer & { readonly url: string },
  { capabilities, definition }: LaunchedAgent,
): Promise<acp.McpServer> {
  const type = given === 'sse' ? 'sse' : 'http';
  if (!capabilities.mcpCapabilities?.[type]) {
    throw new Error(`${definition.name} cannot connect to servers over ${type.toUpperCase()}.`);
  }
  const token =
    providers.keys.has(tokenNameOf(url)) &&
    (await (await import('../mcp/oauth')).accessToken(providers, url));
  return {
    type,
    name,
    url,
    headers: pairsOf({ ...(token && { Authorization: `Bearer ${token}` }), ...headers }),
  };
}

function pairsOf(record: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(record).map(([name, value]) => ({ name, value }));
}
