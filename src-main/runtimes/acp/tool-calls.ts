import type * as acp from '@agentclientprotocol/sdk';
import type { ToolCall } from '#contract/transcript';
import type { Quirks } from '../../agents/known-agent';
import { quoted } from '../../hosts/shell-quote';
import { field, stringsAt } from './loose-json';

const planFileTitle = /^Requesting plan approval for: (.+)$/;

export function textOf(block: acp.ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return block.uri;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : block.resource.uri;
    default:
      return `[${block.type}]`;
  }
}

/** Converts an ACP tool call update to a patch, which holds only the fields that the update sets. */
export function toolPatch(update: acp.ToolCallUpdate, quirks: Quirks): Partial<ToolCall> {
  const content = update.content ?? [];
  const [description] = stringsAt(update.rawInput, ['description', 'justification']);
  const [plan] =
    update.kind === 'switch_mode' || !update.kind ? stringsAt(update.rawInput, ['plan']) : [];
  const planFile = quirks.namesPlanInTitle
    ? planFileTitle.exec(update.title ?? '')?.[1]
    : undefined;
  const diffs = content.flatMap((part) =>
    part.type === 'diff'
      ? [{ path: part.path, oldText: part.oldText ?? null, newText: part.newText }]
      : [],
  );
  const texts = content
    .flatMap((part) => (part.type === 'content' ? [unfenced(textOf(part.content))] : []))
    .filter((text) => text !== plan && !(quirks.describesInOutput && text === description));
  const paths = [
    ...(planFile ? [planFile] : []),
    ...(update.locations ?? []).map(({ path }) => path),
    ...diffs.map(({ path }) => path),
    ...stringsAt(update.rawInput, ['path', 'file_path', 'filePath', 'filepath']),
  ];

  const patch: Partial<ToolCall> = {
    title: quirks.shortensTitles ? wholeTitleOf(update) : update.title || undefined,
    kind: planFile ? 'switch_mode' : (update.kind ?? undefined),
    description,
    plan,
    status: update.status ?? undefined,
    input: describeInput(update.rawInput),
    output: texts.length > 0 ? texts.join('\n') : describeOutput(update, diffs.length > 0),
    exitCode: failingExitCode(update),
    diffs: diffs.length > 0 ? diffs : undefined,
    paths: paths.length > 0 ? [...new Set(paths)] : undefined,
  };
  return Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
}

/** Several agents stream a command's output in the update's `_meta`, outside standard ACP. */
export function streamedOutput({ _meta }: acp.ToolCallUpdate): string {
  const streams = [field(_meta, 'terminal_output'), field(_meta, 'terminal_output_delta')];
  return streams.flatMap((stream) => stringsAt(stream, ['data'])).join('');
}

function wholeTitleOf({ title, rawInput }: acp.ToolCallUpdate): string | undefined {
  if (!title) return undefined;
  const command = field(rawInput, 'command');
  return typeof command === 'string' && command.endsWith(` ${title}`) ? command : title;
}

/** Strips a Markdown code fence from around the whole output, because output is shown as plain text. */
function unfenced(text: string): string {
  const [, fence, body = ''] = /^(`{3,})[\w-]*\n(.*)\n\1\n?$/s.exec(text) ?? [];
  return fence && !body.includes(`\n${fence}`) ? body : text;
}

/**
 * Finds a non-zero exit code, since OpenCode 1.19.5 reports a failed command as completed. `terminal_exit` is
 * trusted only from Claude Code, because pi-acp 0.0.34 reports every failure there as 1.
 */
function failingExitCode({ rawOutput: output, _meta }: acp.ToolCallUpdate): number | undefined {
  const code =
    (field(_meta, 'claudeCode') ? field(field(_meta, 'terminal_exit'), 'exit_code') : undefined) ??
    field(output, 'exitCode') ??
    field(output, 'exit_code') ??
    field(field(output, 'metadata'), 'exit');
  return typeof code === 'number' && code !== 0 ? code : undefined;
}

function describeInput(input: unknown): string | undefined {
  const command = field(input, 'command') ?? field(input, 'cmd');
  if (typeof command === 'string') return command;
  if (Array.isArray(command)) return command.map((word) => quoted(String(word))).join(' ');
  return describeValue(input);
}

/** Falls back to the raw result as JSON, unless that would replace streamed output or repeat a diff. */
function describeOutput(update: acp.ToolCallUpdate, hasDiff: boolean): string | undefined {
  const output = update.rawOutput;
  const keys = ['formatted_output', 'aggregated_output', 'output', 'stdout', 'error'];
  const isCommand = field(output, 'exit_code') !== undefined || streamedOutput(update) !== '';
  return stringsAt(output, keys)[0] ?? (hasDiff || isCommand ? undefined : describeValue(output));
}

function describeValue(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return text === '{}' ? undefined : text;
}
