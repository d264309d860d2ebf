import { Refused, messageOf } from '#contract/reply';
import type { McpTest } from '#contract/settings';
import type { ProcessScope } from '../../hosts/processes/process-scope';
import type { McpServer } from '../../settings/settings-schema';
import { McpConnection, NeedsSignInError } from './connection';
import { expanded, type McpParts } from './mcp-server';
import { signIn } from './oauth';

const patienceMs = 60_000;

/** Starts an MCP server for the test in Settings, lists its tools, and then ends all of its processes. */
export async function testServer(
  parts: McpParts,
  server: McpServer,
  scope: ProcessScope,
): Promise<McpTest> {
  const connection = new McpConnection(parts, server, scope, AbortSignal.timeout(patienceMs));
  try {
    await connection.open();
    const tools = connection.tools.map(({ name, description }) => ({
      id: name,
      name,
      description,
    }));
    return { tools, problems: connection.problems };
  } catch (error) {
    if (error instanceof NeedsSignInError) return { needsSignIn: true };
    throw new Refused('unavailable', messageOf(error));
  } finally {
    connection.close();
    await scope.reapAll();
  }
}

export async function signInTo(
  parts: McpParts,
  server: McpServer,
  openInBrowser: (address: string) => Promise<void>,
): Promise<void> {
  const { url, oauth } = await expanded(parts, server);
  if (!url) throw new Refused('invalid', 'Only a server with a URL has a sign-in.');
  await signIn(parts.providers, url, oauth ?? {}, openInBrowser).catch((error: unknown) => {
    throw new Refused('unavailable', messageOf(error));
  });
}
