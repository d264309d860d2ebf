import { counted } from '#contract/amounts';
import { limits, limitMessages } from '#contract/limits';
import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { versionOf, type CommitDraft, type ReviewedFile } from '#contract/review';
import { ancestorsOf } from '../base/relative-paths';
import { noRepository, readCheckout, type Checkout } from '../git/branch';
import { git } from '../git/git';
import { pathspecsFromStdin } from '../git/pathspecs';
import { untrackedFiles } from '../git/working-changes';
import type { HostFolder } from '../hosts/host';
import { quoted } from '../hosts/shell-quote';
import { lineOf, readStates, type Step } from '../runtimes/shell/script';
import { changesSince } from '../review/git-changes';
import { getReviewContext } from '../review/review-context';
import { ReviewStore, type KeptMessage } from '../review/review-store';
import { runOnBranch, stepOf, type Action } from './actions/run-action';
import type { PublishingParts } from './publishing-parts';
import { pushing, remoteOf } from './push';

const shownPaths = 12;

export async function prepareCommit(parts: PublishingParts, draftId: string): Promise<CommitDraft> {
  const { folder, sessionId } = getReviewContext(parts, draftId);
  const checkout = await readCheckout(folder);
  if (!checkout) throw await noRepository(folder);
  const files = await changesSince(folder, checkout, checkout.head);

  const kept = new ReviewStore(parts.database).message(draftId);
  const title = sessionId ? parts.catalog.get(sessionId).title : '';
  const pendingMessage = (await isMessageCommitted(folder, checkout, kept))
    ? null
    : kept.commitMessage;
  return {
    message: pendingMessage ?? title,
    isKept: pendingMessage !== null,
    files,
    repository: checkout.state,
  };
}

/**
 * Whether the saved commit message has ended up in a commit. Until then it is kept, so that a failure, a Stop
 * or a crash does not lose what the user wrote.
 */
async function isMessageCommitted(
  folder: HostFolder,
  { head }: Checkout,
  { commitMessage, committedOn }: KeptMessage,
): Promise<boolean> {
  if (committedOn === null || !head || head === committedOn) return false;
  const range = committedOn ? `${committedOn}..${head}` : head;
  const args = ['rev-list', '--max-count=100', '--format=%B', range, '--'];
  const { output } = await git(folder, args, { accepts: () => true });
  // Git normalizes whitespace and a hook may add lines, so the message need not match exactly.
  const tidied = (text: string): string => `\n${text}\n`.replace(/\s*\n\s*/g, '\n');
  return tidied(String(output)).includes(tidied(commitMessage ?? ''));
}

export function checkMessage(message: string): void {
  if (message.length > limits.commitMessageCharacters) {
    throw new Refused('too_large', limitMessages.commitMessage);
  }
  if (message.includes('\0')) {
    throw new Refused('invalid', 'A commit message cannot contain a NUL character.');
  }
  if (message.trim() === '') throw new Refused('invalid', 'Write a commit message.');
}

export function commit(
  parts: PublishingParts,
  request: Payload<'commit'>,
): Promise<Operation | null> {
  const { draftId, branch, message, files, pushes } = request;
  checkMessage(message);
  if (files.length === 0) throw new Refused('invalid', 'No file is ticked.');

  return runOnBranch(parts, request, async (folder, checkout) => {
    // Read the files' states before checking their versions, so that an edit in between cannot go unnoticed.
    const seen = await readStates(
      folder,
      files.map(({ path }) => path),
    );
    const ticked = await pathsToCommit(folder, checkout, files);
    // Git lists a nested repository with a trailing slash.
    const untracked = new Set((await untrackedFiles(folder)).map((one) => one.replace(/\/$/, '')));
    const kept = { commitMessage: message, committedOn: checkout.head ?? '' };
    new ReviewStore(parts.database).keepMessage(draftId, kept);
    const run = committing(
      message,
      ticked,
      ticked.filter((path) => untracked.has(path)),
    );
    const target = pushes && `${remoteOf(checkout)}/${branch}`;
    const push = target && {
      step: pushing(checkout, branch),
      doing: `Pushing to ${target}`,
      done: `pushed to ${target}`,
      failure: 'The commit was made, but the push failed.',
    };
    const what = counted(files.length, 'file');
    return {
      ...run,
      ...(push && { push, line: `${run.line} && ${lineOf(push.step)}` }),
      title: { doing: `Committing ${what}`, done: `Committed ${what}` },
      files: ticked.map((path) => [path, seen.get(path) ?? null] as const),
    };
  });
}

/** Returns the paths for `git commit`. Refuses if git would commit anything that the user did not see. */
async function pathsToCommit(
  folder: HostFolder,
  checkout: Checkout,
  files: Payload<'commit'>['files'],
): Promise<string[]> {
  const changes = await currentChanges(folder, checkout, files);
  const changed = new Map(changes.map((file) => [file.path, file]));
  const [paths, removed] = [new Set<string>(), new Set<string>()];
  for (const { path, version } of files) {
    const file = changed.get(path);
    if (!file || versionOf(file) !== version) {
      throw new Refused('conflict', `${path} has changed since it was listed. Look at it again.`);
    }
    if (file.submodule) {
      throw new Refused(
        'invalid',
        `${path} is in the submodule ${file.submodule}. Commit it there.`,
      );
    }
    paths.add(path);
    if (file.oldPath ?? !file.after) removed.add(file.oldPath ?? path);
  }

  const [present] = (await folder.host.disk.inspect(folder.cwd, [...removed])).keys();
  if (present) {
    const cause = `${present} is to be removed, but something of that name is on disk, and git would commit that`;
    throw new Refused('conflict', `${cause}. Commit its removal from a terminal.`);
  }
  const all = paths.union(removed);
  const dragged = changes
    .flatMap(({ path, oldPath, submodule }) => (submodule ? [] : (oldPath ?? path)))
    .find((path) => !all.has(path) && ancestorsOf(path).some((one) => all.has(one)));
  if (dragged) {
    throw new Refused(
      'conflict',
      `A ticked file has replaced the folder of ${dragged}. Tick that too.`,
    );
  }
  return [...all];
}

/** The quick listing may pair renames differently in a partial clone, so only the full one leads to a refusal. */
async function currentChanges(
  folder: HostFolder,
  checkout: Checkout,
  shown: Payload<'commit'>['files'],
): Promise<ReviewedFile[]> {
  const quick = await changesSince(folder, checkout, checkout.head, { countsLines: false });
  const versions = new Map(quick.map((file) => [file.path, versionOf(file)]));
  const isAsShown = shown.every(({ path, version }) => versions.get(path) === version);
  return isAsShown ? quick : changesSince(folder, checkout, checkout.head);
}

/** `folder` is given for a commit in another folder than the session's. */
export function committing(
  message: string,
  paths: readonly string[],
  untracked: readonly string[],
  folder?: string,
): Omit<Action, 'branch'> {
  const there = folder ? ['-C', folder] : [];
  const named = paths.slice(0, shownPaths).map(quoted).join(' ');
  const more = paths.length > shownPaths ? ` # and ${paths.length - shownPaths} more` : '';
  const hasUntracked = untracked.length > 0;
  const on = (commitPaths: readonly string[], ...args: string[]): Step => ({
    ...stepOf('git', ...there, ...args, ...pathspecsFromStdin),
    commitPaths,
  });
  return {
    line: `${['git', ...there.map(quoted)].join(' ')} commit -m ${quoted(message.trim())} -- ${named}${more}`,
    steps: [
      // `git commit --only` refuses files that are not in the index.
      ...(hasUntracked ? [on(untracked, 'add', '--intent-to-add', '--sparse')] : []),
      on(paths, 'commit', '--only', `--message=${message}`),
    ],
    // If a hook rewrote a file, the index still has the old version, which would show as a staged reversal.
    afterSuccess: on(paths, 'reset', '--quiet'),
    afterFailure: hasUntracked
      ? on(untracked, 'rm', '-r', '--cached', '--sparse', '--quiet', '--ignore-unmatch')
      : undefined,
    failure: 'The commit failed. Your files and your message are kept.',
  };
}
