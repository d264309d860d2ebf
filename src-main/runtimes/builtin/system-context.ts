import { answeringMode, type CommonPermissionMode, type PermissionMode } from '#contract/profile';
import { decodeText } from '../../base/text-encoding';
import type { HostFolder } from '../../hosts/host';
import type { SystemContext } from './context';
import { foldersFromRoot } from './project-folders';
import { resolveIn } from './tools/tool';

const instructionBytes = 1024 * 1024;

const permissions: Record<CommonPermissionMode, string> = {
  'read-only': 'You may read and search. Every change and every command will be rejected.',
  ask: 'The user is asked before each change and each command.',
  edits: 'You may edit files in the workspace. The user is asked before each command.',
  allow: 'Your tools run without asking. Take care with what cannot be undone.',
};

/** Builds the current system prompt. It leaves out the time of day, which would defeat the prompt cache. */
export async function currentSystem(
  folder: HostFolder,
  mode: PermissionMode,
  servers = '',
): Promise<SystemContext> {
  const [instructions, { system, shell }] = await Promise.all([
    readInstructions(folder),
    folder.host.platform(),
  ]);
  const today = new Date().toLocaleDateString('en-GB', { dateStyle: 'full' });
  return {
    role: [
      'You are a coding agent in Holdfast, a desktop app. Work on the user’s task with your tools.',
      'Read a file before you change it, keep changes small, and check them when you can.',
      'Answer briefly, in Markdown, and say plainly what you did not do or could not confirm.',
    ].join(' '),
    environment: `The system is ${system}, and the shell tool runs ${shell.name}. Today is ${today}.`,
    instructions,
    servers,
    profile: profileText(folder.cwd, mode),
  };
}

/** Joins each AGENTS.md from the repository's root down to the workspace. */
async function readInstructions(folder: HostFolder): Promise<string> {
  const passages = await Promise.all(
    (await foldersFromRoot(folder)).map(async (parent) => {
      const path = resolveIn(parent, 'AGENTS.md');
      const file = await folder.host.disk.readFile(path, instructionBytes);
      const heading =
        parent === folder.cwd ? 'The project’s AGENTS.md' : `The repository’s ${path}`;
      return file && `${heading}:\n\n${decodeText(file)?.text ?? '(It is not text.)'}`;
    }),
  );
  const found = passages.filter((passage) => passage !== null);
  if (found.length > 1) found.push('Where these files disagree, follow the later file.');
  return found.join('\n\n') || 'The project has no AGENTS.md.';
}

export function profileText(cwd: string, mode: PermissionMode): string {
  return `The workspace is ${cwd}. ${permissions[answeringMode(mode)]}`;
}

/** The sections that differ, or null if none does. */
export function systemChange(
  before: SystemContext,
  now: SystemContext,
): Partial<SystemContext> | null {
  const sections = Object.keys(now) as (keyof SystemContext)[];
  const changed = sections.filter((section) => (before[section] ?? '') !== now[section]);
  return changed.length > 0 ? Object.fromEntries(changed.map((key) => [key, now[key]])) : null;
}

export function systemText(system: Partial<SystemContext>): string {
  return Object.values(system).filter(Boolean).join('\n\n');
}

export function updateText(change: Partial<SystemContext>): string {
  const heading = 'This replaces the matching part of your system prompt.';
  return `<system-update>\n${heading}\n\n${systemText(change) || 'No MCP server gives instructions any more.'}\n</system-update>`;
}
