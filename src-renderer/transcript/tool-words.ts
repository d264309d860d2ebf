import { listed } from '#contract/amounts';
import type { ToolCall } from '#contract/transcript';
import { fileNameOf, withoutFolder } from '../content/paths';

const verbs: Partial<Record<ToolCall['kind'], string>> = {
  read: 'Read',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
};
const namedFiles = 3;
/** Matches a title that says nothing specific, such as Codex's “Editing files” or a bare tool name. */
const generic = /^\w+( files?)?$/i;
/** What Claude Code tells its model about a call that was stopped. */
const claudeStopNote = /The user doesn't want to proceed with this tool use\..*$/s;

/** Returns the call's title, adding its file names if the title has none. */
export function subjectOf({ title, kind, paths }: ToolCall, folder: string | null): string {
  const inFolder = (text: string): string => withoutFolder(folder, text);
  const verb = verbs[kind];
  const isNamed = paths.some((path) => title.includes(fileNameOf(path)));
  if (!verb || paths.length === 0 || isNamed) return verb ? inFolder(title) : title;
  return `${generic.test(title) ? verb : `${title}:`} ${listed(paths.map(inFolder), namedFiles)}`;
}

/** The file that a call has read, if its output is the text of exactly one file. */
export function fileReadBy({ kind, status, exitCode, paths }: ToolCall): string | undefined {
  // An agent may name the same file twice, once by its whole path.
  const [longest] = paths.toSorted((one, other) => other.length - one.length);
  const isOneFile = paths.every((path) => longest?.endsWith(path.replace(/^\.\//, '/')));
  return kind === 'read' && status === 'completed' && !exitCode && isOneFile ? longest : undefined;
}

/** Strips text that is meant for the model: system reminders, and notes on how a call ended. */
export function outputForPeople({ output, status, kind, diffs }: ToolCall): string {
  if (status === 'completed' && kind === 'edit' && diffs.length > 0) return '';
  if (status === 'stopped') return output.replace(claudeStopNote, '');
  if (status === 'failed') {
    output = output.replace(/^<tool_use_error>(.*)<\/tool_use_error>$/s, '$1');
  }
  if (status === 'in_progress' || !output.trimEnd().endsWith('</system-reminder>')) return output;
  return output.replace(/(^|\n)<system-reminder>[^]*?<\/system-reminder>\s*/g, '$1');
}
