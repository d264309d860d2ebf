import { pathToFileURL } from 'node:url';
import type * as acp from '@agentclientprotocol/sdk';
import type { SignInMethod } from '#contract/operation';
import { isWindowsPath } from '../../base/path-rules';
import { partAsText } from '../../attachments/message-parts';
import { quoted } from '../../hosts/shell-quote';
import type { AgentDefinition } from '../../agents/agent-definitions';
import type { Prompt } from '../runtime';
import { field, stringsAt } from './loose-json';

export const clientCapabilities: acp.ClientCapabilities = {
  session: { compaction: {}, notices: {}, configOptions: { boolean: {} } },
  subagents: {},
  plan: {},
  auth: { terminal: true },
  elicitation: { form: {}, url: {} },
  _meta: { 'terminal-auth': true, terminal_output_delta: true },
};

/** The user's text gets its own block, so that the agent receives it exactly as typed. */
export function promptBlocks({
  text,
  parts,
  partsComeFirst,
  briefing,
}: Prompt): acp.ContentBlock[] {
  const words = [briefing, text].flatMap((one) =>
    one ? [{ type: 'text', text: one } as const] : [],
  );
  const attached = parts.flatMap((part): acp.ContentBlock | acp.ContentBlock[] => {
    switch (part.kind) {
      case 'image':
        return { type: 'image', mimeType: part.mimeType, data: part.base64 };
      case 'text':
        // Sent as plain text, because some agents drop an embedded resource or read it from disk again.
        return { type: 'text', text: `\n\n${partAsText(part)}` };
      case 'path':
        // Send the path as text too: Qwen Code 0.24.4 drops some links, and neither it nor Gemini CLI 0.72
        // decodes them.
        return [
          { type: 'text', text: `\n\n${partAsText(part)}` },
          { type: 'resource_link', name: part.name, uri: urlOf(part.path) },
        ];
    }
  });
  return partsComeFirst ? [...attached, ...words] : [...words, ...attached];
}

/** Follows the path's own style, so that on Windows a remote POSIX path does not gain a drive letter. */
function urlOf(path: string): string {
  return pathToFileURL(path, { windows: isWindowsPath(path) }).href;
}

/** The usable sign-in methods. A gateway method needs an address and headers that Holdfast lacks. */
export function signInMethods(
  methods: readonly acp.AuthMethod[],
  agent: AgentDefinition,
): SignInMethod[] {
  const keyVariables = new Map(Object.entries(agent.known?.keyVariables ?? {}));
  return methods
    .filter(({ _meta }) => !field(_meta, 'gateway'))
    .map((method) => {
      const { id, name, description = null } = method;
      const program = terminalProgram(method, agent);
      return {
        id,
        name,
        description,
        command: program ? lineOf(program, agent) : null,
        program,
        agentId: agent.id,
        keyVariable: keyVariables.get(id),
      };
    });
}

/**
 * The command that signs in from a terminal. OpenCode 1.19.5 and Qwen Code 0.24.4 each describe theirs in a
 * different shape under `_meta`.
 */
function terminalProgram(
  method: acp.AuthMethod,
  { command, args }: AgentDefinition,
): SignInMethod['program'] {
  if ('type' in method && method.type === 'terminal') {
    return { command, args: [...args, ...(method.args ?? [])], env: method.env ?? {} };
  }
  const { _meta } = method;
  const described = field(_meta, 'terminal-auth') ?? (field(_meta, 'type') === 'terminal' && _meta);
  if (!described) return undefined;
  const own = field(described, 'args');
  return {
    command: stringsAt(described, ['command'])[0] ?? command,
    args: Array.isArray(own) ? own.map(String) : [],
  };
}

/** The line names the account's folder, so that it signs in to this entry's account wherever it is run. */
function lineOf(program: NonNullable<SignInMethod['program']>, agent: AgentDefinition): string {
  const name = agent.known?.accountVariable;
  const account = name && agent.env?.[name] ? { [name]: agent.env[name] } : {};
  const variables = Object.entries({ ...account, ...program.env }).map((pair) => pair.join('='));
  const prefix = variables.length > 0 ? ['env', ...variables] : [];
  return [...prefix, program.command, ...program.args].map(quoted).join(' ');
}
