import { pathToFileURL } from 'node:url';
import type * as acp from '@agentclientprotocol/sdk';
import type { SignInMethod } from '#contract/operation';
import { partAsText } from '../../attachments/message-parts';
import { quoted } from '../../hosts/shell-quote';
import type { AgentDefinition } from '../../settings/known-agents';
import type { McpServer } from '../../settings/settings-schema';
import type { Prompt } from '../runtime';

export const clientCapabilities: acp.ClientCapabilities = {
  session: { compaction: {}, notices: {}, configOptions: { boolean: {} } },
  subagents: {},
  plan: {},
  auth: { terminal: true },
  elicitation: { form: {}, url: {} },
};

/** The typed text is a block of its own, so that it arrives exactly. */
export function promptBlocks({ text, parts, briefing }: Prompt): acp.ContentBlock[] {
  const words = [briefing, text].flatMap((one) =>
    one ? [{ type: 'text', text: one } as const] : [],
  );
  const attached = parts.map((part): acp.ContentBlock => {
    switch (part.kind) {
      case 'image':
        return { type: 'image', mimeType: part.mimeType, data: part.base64 };
      case 'text':
        // Every agent takes plain text, where some drop or re-read an embedded resource.
        return { type: 'text', text: `\n\n${partAsText(part)}` };
      case 'path':
        return { type: 'resource_link', name: part.name, uri: pathToFileURL(part.path).href };
    }
  });
  return [...words, ...attached];
}

export function mcpServersFor(
  servers: readonly (readonly [string, McpServer])[],
  agentName: string,
  capabilities: acp.AgentCapabilities,
): acp.McpServer[] {
  const pairs = (record: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(record).map(([name, value]) => ({ name, value }));

  return servers.map(([name, { command = '', args, env, url, headers }]) => {
    if (!url) return { name, command, args, env: pairs(env) };
    if (capabilities.mcpCapabilities?.http) {
      return { type: 'http', name, url, headers: pairs(headers) };
    }
    throw new Error(`${agentName} cannot use an MCP server over HTTP. Turn “${name}” off for it.`);
  });
}

export function signInMethods(
  methods: readonly acp.AuthMethod[],
  { command, args }: AgentDefinition,
): SignInMethod[] {
  return methods.map((method) => {
    const { id, name, description = null } = method;
    if (!('type' in method) || method.type !== 'terminal') {
      return { id, name, description, command: null };
    }
    const variables = Object.entries(method.env ?? {}).map(([key, value]) => `${key}=${value}`);
    const prefix = variables.length > 0 ? ['env', ...variables] : [];
    const words = [...prefix, command, ...args, ...(method.args ?? [])];
    return { id, name, description, command: words.map(quoted).join(' ') };
  });
}
