// Has a session's agent draft a commit message, or a pull request's title and text.
import { defaultProfile, resolveProfile, type ResolvedProfile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { fenced } from '../base/fenced';
import { nameOf } from '../base/relative-paths';
import { shortened } from '../base/shortened';
import type { AgentConsultant } from '../controller/agent-consultant';
import { noRepository, readCheckout, type Checkout } from '../git/branch';
import { git } from '../git/git';
import { changedPaths, listMessages, mergeBase } from '../git/history';
import { uncommittedPaths, untrackedFiles } from '../git/working-changes';
import type { HostFolder } from '../hosts/host';
import { getReviewContext, type ReviewContext } from '../review/review-context';
import { likelySecret } from '../undo/tracking/others-changes';
import type { PublishingParts } from './publishing-parts';
import { topOf } from './repository-top';
import { copiesOf } from './standing/standing';

type WritingParts = PublishingParts & { readonly consultant: AgentConsultant };

const caps = {
  files: 60,
  names: 300,
  fileCharacters: 6000,
  characters: 60_000,
  examples: 15,
  exampleCharacters: 600,
};

const tasks = {
  commit:
    'Write the commit message for the change below. Follow the style, language and length of the recent commit messages.',
  'pull-request':
    'Write a pull request for the change below: its title on the first line, in the style of the recent commit messages, then an empty line, then a short description in Markdown.',
};

const writing = new Map<string, AbortController>();

export async function writeMessage(
  parts: WritingParts,
  { draftId, paths, purpose }: Payload<'writeMessage'>,
): Promise<string> {
  stopWritingMessage(parts, { draftId });
  const stop = new AbortController();
  writing.set(draftId, stop);
  const context = getReviewContext(parts, draftId);
  const { folder } = context;
  const profile = await profileFor(parts, context);
  const checkout = await readCheckout(folder, context.startBranch);
  if (!checkout) throw await noRepository(folder);

  const examples = checkout.head
    ? await listMessages(folder, `--max-count=${caps.examples}`, 'HEAD')
    : [];
  const prompt = [
    `${tasks[purpose]} Reply with that text alone. Use no tools: all that you need is here.`,
    `Recent commit messages:\n${fenced(examples.map((one) => shortened(one, caps.exampleCharacters)).join('\n---\n'), '')}`,
    `The change:\n${fenced(await (paths ? uncommittedDiff(folder, checkout, paths) : branchDiff(folder, checkout, purpose === 'commit')), 'diff')}`,
  ].join('\n\n');
  const reply = await parts.consultant.ask(
    profile,
    folder.host,
    { text: prompt, briefing: null },
    stop.signal,
  );
  const text = reply
    .trim()
    .replace(/^(`{3,})\w*\n([^]*)\n\1$/, '$2')
    .trim();
  if (!text) throw new Refused('unavailable', 'The agent gave no text.');
  return text;
}

export function stopWritingMessage(
  _: PublishingParts,
  { draftId }: Payload<'stopWritingMessage'>,
): void {
  writing.get(draftId)?.abort(new Refused('not_running', 'Writing was stopped.'));
  writing.delete(draftId);
}

function profileFor(
  { agents, catalog, consultant, drafts }: WritingParts,
  { draftId, sessionId, folder }: ReviewContext,
): Promise<ResolvedProfile> {
  const session = sessionId ? catalog.get(sessionId) : null;
  const own = session?.profile?.agent
    ? session.profile
    : resolveProfile(
        drafts.get(draftId).content.profile ?? defaultProfile,
        session,
        agents.defaults(),
      );
  return consultant.readOnlyProfile(own, folder.host, 'write a message');
}

async function uncommittedDiff(
  folder: HostFolder,
  { head }: Checkout,
  paths: readonly string[],
): Promise<string> {
  const untracked = new Set(await untrackedFiles(folder));
  return describe(paths, async (path) => {
    if (head && !untracked.has(path)) return diffOf(folder, path, 'HEAD');
    const entry = await folder.host.disk.read(folder.cwd, path, caps.characters).catch(() => null);
    const isText = entry && untracked.has(path) && !entry.bytes.includes(0);
    return `New file ${path}\n${isText ? String(entry.bytes) : ''}`;
  });
}

/** A branch with no commits of its own is described by its uncommitted work, if `mayBeUncommitted` is set. */
async function branchDiff(
  folder: HostFolder,
  checkout: Checkout,
  mayBeUncommitted: boolean,
): Promise<string> {
  const top = topOf(folder, checkout);
  const [first, ...others] = Object.values(checkout.base ? copiesOf(checkout.base) : {}).filter(
    (ref) => ref !== undefined,
  );
  const fork = first && (await mergeBase(top, 'HEAD', first, ...others));
  if (!fork) throw new Refused('invalid', 'This branch has no base to be compared with.');
  const committed = await describe(await changedPaths(top, fork, 'HEAD'), (path) =>
    diffOf(top, path, fork, 'HEAD'),
  );
  return (
    committed ||
    (mayBeUncommitted ? uncommittedDiff(folder, checkout, await uncommittedPaths(folder)) : '')
  );
}

/** Joins the files' diffs. A file whose name suggests a secret is listed without its diff. */
async function describe(
  paths: readonly string[],
  diffFor: (path: string) => Promise<string>,
): Promise<string> {
  const passages: string[] = [];
  let room = caps.characters;
  for (const [index, path] of paths.slice(0, caps.names).entries()) {
    const isShown = index < caps.files && room > 0 && !likelySecret.test(nameOf(path));
    const passage = isShown
      ? shortened(await diffFor(path), caps.fileCharacters)
      : `Also changed: ${path}`;
    passages.push(passage);
    room -= passage.length;
  }
  return passages.join('\n');
}

async function diffOf(folder: HostFolder, path: string, ...revisions: string[]): Promise<string> {
  const args = [
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    ...revisions,
    '--',
    `:(literal)${path}`,
  ];
  return String((await git(folder, args, { maxBytes: caps.characters })).output);
}
