import type { ToolCall } from '#contract/transcript';

const verbs: Partial<Record<ToolCall['kind'], string>> = {
  read: 'Read',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
};
const namedFiles = 3;
/** Such as Codex's “Editing files”, or a tool's bare name. */
const generic = /^\w+( files?)?$/i;

/** A call's title, or where that names none of its files, one that does. */
export function subjectOf({ title, kind, paths }: ToolCall, folder: string | null): string {
  const inFolder = (text: string): string => (folder ? text.replaceAll(`${folder}/`, '') : text);
  const verb = verbs[kind];
  const isNamed = paths.some((path) => title.includes(path.split(/[\\/]/).at(-1) ?? ''));
  if (!verb || paths.length === 0 || isNamed) return verb ? inFolder(title) : title;
  const more = paths.length > namedFiles ? ` and ${paths.length - namedFiles} more` : '';
  return `${generic.test(title) ? verb : `${title}:`} ${paths.slice(0, namedFiles).map(inFolder).join(', ')}${more}`;
}

/** Without what an agent adds for its model: reminders, and the word that an edit went well. */
export function outputForPeople({ output, status, kind, diffs }: ToolCall): string {
  if (status === 'completed' && kind === 'edit' && diffs.length > 0) return '';
  if (status === 'in_progress' || !output.trimEnd().endsWith('</system-reminder>')) return output;
  return output.replace(/(^|\n)<system-reminder>[^]*?<\/system-reminder>\s*/g, '$1');
}
