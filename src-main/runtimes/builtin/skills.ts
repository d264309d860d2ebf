// A skill is a folder with a SKILL.md (https://agentskills.io). The built-in agent offers each skill of the
// project as a slash command that has the folder's name. Skills are read when needed, so edits apply at once.
import pLimit from 'p-limit';
import { asideCommand, ownCommands } from '#contract/own-commands';
import { messageOf } from '#contract/reply';
import type { Choice } from '#contract/session';
import { pathRulesOf } from '../../base/path-rules';
import { decodeText } from '../../base/text-encoding';
import type { HostFolder } from '../../hosts/host';
import type { Prompt } from '../runtime';
import { compactCommand } from './offer';
import { foldersFromRoot } from './project-folders';

/** Where projects keep skills: the folder that most agents share, and then Claude Code's. */
const skillHomes = ['.agents/skills', '.claude/skills'];
const skillBytes = 1024 * 1024;
const readsAtOnce = 6;
const frontMatter = /^---[ \t]*\n([^]*?)^---[ \t]*$/m;

interface Skill {
  readonly description: string;
  readonly instructions: string;
}

export async function listSkills(folder: HostFolder): Promise<Choice[]> {
  const found = await pLimit(readsAtOnce).map(await findSkills(folder), async ([name, path]) => {
    // An unreadable skill is still listed, so that sending its command shows the reason.
    const skill = await readSkill(folder, path).catch(() => ({ description: 'Cannot be read' }));
    return skill ? [{ id: name, name, description: skill.description }] : [];
  });
  return found.flat().sort((a, b) => a.name.localeCompare(b.name));
}

/** If the message starts with a skill's command, adds the skill's instructions to the prompt. */
export async function withSkill(folder: HostFolder, prompt: Prompt): Promise<Prompt> {
  const [, name, given = ''] = /^\/([\w-]+)(?:\s([^]*))?$/.exec(prompt.text) ?? [];
  const path = name && (await findSkills(folder)).get(name);
  const skill =
    path &&
    (await readSkill(folder, path).catch((cause: unknown) => {
      throw new Error(`The skill in ${path} cannot be read. ${messageOf(cause)}`, { cause });
    }));
  if (!skill) return prompt;

  const instructions = skill.instructions.replaceAll('$ARGUMENTS', () => given.trim());
  const heading = 'The user ran this skill. Its relative paths start at the attached folder.';
  return {
    ...prompt,
    text: `${prompt.text}\n\n<skill name="${name}">\n${heading}\n\n${instructions}\n</skill>`,
    // Attaching the folder lets the agent read the skill's other files, even if they lie above the workspace.
    parts: [{ kind: 'path', name, path }, ...prompt.parts],
  };
}

/** A skill with one of these names could not be run, because Holdfast handles the command itself. */
const reservedNames = [compactCommand, asideCommand.name, ...ownCommands.map(({ name }) => name)];

/** Maps each name to its folder. Of two skills with one name, the one nearer to the workspace is used. */
async function findSkills(folder: HostFolder): Promise<Map<string, string>> {
  const rules = pathRulesOf(folder.cwd);
  const paths = await Promise.all(
    (await foldersFromRoot(folder)).map(async (parent) => {
      const homes = skillHomes.toReversed();
      return (await folder.host.disk.list(parent, homes)).map((path) => rules.join(parent, path));
    }),
  );
  const named = paths.flat().map((path) => [rules.basename(path), path] as const);
  return new Map(named.filter(([name]) => /^[\w-]+$/.test(name) && !reservedNames.includes(name)));
}

/** Returns null if the folder holds no skill, or holds one that is not meant to be a command. */
async function readSkill({ host }: HostFolder, path: string): Promise<Skill | null> {
  const bytes = await host.disk.readFile(pathRulesOf(path).join(path, 'SKILL.md'), skillBytes);
  if (!bytes) return null;
  const text = decodeText(bytes)?.text.replaceAll('\r\n', '\n');
  if (text === undefined) throw new Error('SKILL.md is not text.');
  const [header = '', fields = ''] = (text.startsWith('---') && frontMatter.exec(text)) || [];
  if (valueIn(fields, 'user-invocable') === 'false') return null;
  return {
    description: valueIn(fields, 'description'),
    instructions: text.slice(header.length).trim(),
  };
}

/**
 * Reads a plain, quoted or folded value as one line. A YAML parser would reject the many skills whose
 * description has an unquoted colon.
 */
function valueIn(fields: string, key: string): string {
  const [, value = ''] = new RegExp(`^${key}:(.*(?:\\n+[ \\t].*)*)`, 'm').exec(fields) ?? [];
  const line = value.replace(/\s+/g, ' ').trim();
  return line.replace(/^[>|][+-]? /, '').replace(/^(["'])(.*)\1$/, '$2');
}
