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

/** Returns the call's title, adding its file names if the title has none. */
export function subjectOf({ title, kind, paths }: ToolCall, folder: string | null): string {
  const inFolder = (text: string): string => withoutFolder(folder, text);
  const verb = verbs[kind];
  const isNamed = paths.some((path) => title.includes(fileNameOf(path)));
  if (!verb || paths.length === 0 || isNamed) return verb ? inFolder(title) : title;
  const more = paths.length > namedFiles ? ` and ${paths.length - namedFiles} more` : '';
  return `${generic.test(title) ? verb : `${title}:`} ${paths.slice(0, namedFiles).map(inFolder).join(', ')}${more}`;
}

/** Strips text that is meant for the model: system reminders, and confirmations of successful edits. */
export function outputForPeople({ output, status, kind, diffs }: ToolCall): string {
  if (status === 'completed' && kind === 'edit' && diffs.length > 0) return '';
  if (status === 'in_progress' || !output.trimEnd().endsWith('</system-reminder>')) return output;
  return output.replace(/(^|\n)<system-reminder>[^]*?<\/system-reminder>\s*/g, '$1');
}
