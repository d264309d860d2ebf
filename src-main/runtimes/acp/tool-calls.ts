import type * as acp from '@agentclientprotocol/sdk';
import type { ToolCall } from '#contract/transcript';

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

/** The fields that an update sets. What it leaves out stays as it was. */
export function toolPatch(update: acp.ToolCallUpdate): Partial<ToolCall> {
  const content = update.content ?? [];
  const diffs = content.flatMap((part) =>
    part.type === 'diff'
      ? [{ path: part.path, oldText: part.oldText ?? null, newText: part.newText }]
      : [],
  );
  const texts = content.flatMap((part) => (part.type === 'content' ? [textOf(part.content)] : []));
  const paths = [
    ...(update.locations ?? []).map(({ path }) => path),
    ...diffs.map(({ path }) => path),
    ...stringsAt(update.rawInput, ['path', 'file_path', 'filePath', 'filepath']),
  ];

  const patch: Partial<ToolCall> = {
    title: update.title || undefined,
    kind: update.kind ?? undefined,
    status: update.status ?? undefined,
    input: describeInput(update.rawInput),
    output: texts.length > 0 ? texts.join('\n') : describeOutput(update.rawOutput),
    diffs: diffs.length > 0 ? diffs : undefined,
    paths: paths.length > 0 ? [...new Set(paths)] : undefined,
  };
  return Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
}

/** Several agents stream a command's output in the update's metadata. */
export function streamedOutput({ _meta }: acp.ToolCallUpdate): string {
  const streams = [field(_meta, 'terminal_output'), field(_meta, 'terminal_output_delta')];
  return streams.flatMap((stream) => stringsAt(stream, ['data'])).join('');
}

function field(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

function stringsAt(value: unknown, keys: readonly string[]): string[] {
  return keys.map((key) => field(value, key)).filter((found) => typeof found === 'string');
}

function describeInput(input: unknown): string | undefined {
  const command = field(input, 'command') ?? field(input, 'cmd');
  if (typeof command === 'string') return command;
  if (Array.isArray(command)) return command.map((word) => quoted(String(word))).join(' ');
  return describeValue(input);
}

function describeOutput(output: unknown): string | undefined {
  const keys = ['formatted_output', 'aggregated_output', 'output', 'stdout', 'error'];
  return stringsAt(output, keys)[0] ?? describeValue(output);
}

function describeValue(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return text === '{}' ? undefined : text;
}

/** A word as a POSIX shell would need it. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
