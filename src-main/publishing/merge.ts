// Merges a branch into its local base branch.
//
// Invariant: the commit is made outside any checkout, and the base is then fast-forwarded to it. So
// a conflict never reaches the project folder, and the user's uncommitted and ignored files are
// never touched.
import { listed } from '#contract/amounts';
import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { checkReadyOn } from '../git/branch';
import { firstLineOf, git, GitError } from '../git/git';
import { changedPaths, isAncestor, mergeBase, readSetting } from '../git/history';
import { previewMerge } from '../git/merge-preview';
import { readBranches, resolved } from '../git/worktrees';
import type { HostFolder } from '../hosts/host';
import { ReviewStore } from '../review/review-store';
import { lineOf, type BranchMove } from '../runtimes/shell/script';
import { runOnBranch, stepOf } from './actions/run-action';
import { checkMessage } from './commit';
import { checkOverwrites } from './overwrite-check';
import type { PublishingParts } from './publishing-parts';
import { copiesOf } from './standing/standing';

type MergeRequest = Payload<'mergeBranch'>;

export function mergeBranch(
  parts: PublishingParts,
  request: MergeRequest,
): Promise<Operation | null> {
  const { branch, base: from, message, draftId } = request;
  if (message !== null) checkMessage(message);
  return runOnBranch(parts, request, async (folder, { base }) => {
    const { local: ref, fetched } = base ? copiesOf(base) : {};
    if (!base || !ref) {
      throw new Refused('invalid', 'This branch has no local base to be merged into.');
    }
    const { name } = base;
    if ((await resolved(folder, ref)) !== from) {
      throw new Refused('conflict', `${name} has moved since it was shown. Look at it again.`);
    }
    const to = await makeCommit(folder, request, name, fetched);
    const cwd = (await readBranches(folder)).find(
      (one) => one.name === name && !one.isRemote,
    )?.heldBy;
    if (cwd) {
      await checkCheckout(
        parts,
        { host: folder.host, cwd },
        name,
        await changedPaths(folder, from, to),
      );
    }

    // A fetch from the repository itself only fast-forwards, and refuses a branch that has been checked out since.
    const step = cwd
      ? stepOf(
          'git',
          '-C',
          cwd,
          'merge',
          '--ff-only',
          '--no-autostash',
          '--no-overwrite-ignore',
          to,
        )
      : stepOf(
          'git',
          'fetch',
          '--no-write-fetch-head',
          '--no-auto-gc',
          '--no-recurse-submodules',
          '.',
          `${to}:${ref}`,
        );
    const move: BranchMove = {
      kind: 'merge',
      checkout: cwd || folder.cwd,
      ref,
      from,
      tree: cwd ? to : null,
      step,
    };
    if (message !== null) {
      new ReviewStore(parts.database).keepMessage(draftId, {
        commitMessage: message,
        committedOn: from,
      });
    }
    return {
      line: lineOf(step),
      steps: [step],
      move,
      refs: { [ref]: from },
      ...(cwd && { project: cwd, checkouts: { [cwd]: name } }),
      title: {
        doing: `Merging into ${name}`,
        done: `${message === null ? 'Merged' : 'Squashed'} ${branch} into ${name}`,
      },
      failure: `Nothing was merged, and ${name} is as it was.`,
    };
  });
}

async function checkCheckout(
  { folderLocks }: PublishingParts,
  top: HostFolder,
  name: string,
  paths: readonly string[],
): Promise<void> {
  if (folderLocks.running(top).length > 0) {
    throw new Refused(
      'conflict',
      `A turn is running in ${top.cwd}, where ${name} is checked out. Wait for it, or stop it.`,
    );
  }
  await checkReadyOn(top, name);
  const ignored = await checkOverwrites(top, paths, top.cwd);
  if (ignored.length > 0) {
    throw new Refused(
      'conflict',
      `Ignored files in ${top.cwd} would be overwritten: ${listed(ignored)}. Move them away first.`,
    );
  }
}

/** Returns the commit that the base is to move to. */
async function makeCommit(
  folder: HostFolder,
  { branch, head, base, message }: MergeRequest,
  name: string,
  fetched?: string,
): Promise<string> {
  // The branch may contain commits from the remote's base that the local base lacks. A squash must
  // not fold those commits into its own.
  const shared = (fetched && (await mergeBase(folder, head, fetched))) ?? base;
  const onto = (await isAncestor(folder, base, shared)) ? shared : base;
  if (message !== null && !(await isAncestor(folder, shared, onto))) {
    throw new Refused(
      'conflict',
      `Your ${name} has diverged from its remote, and the remote’s commits would be squashed too. Update ${name} first, or merge without squashing.`,
    );
  }
  if (await isAncestor(folder, head, onto)) {
    throw new Refused('conflict', `${name} already has all of this branch’s commits.`);
  }
  const isUpToDate = await isAncestor(folder, onto, head);
  if (isUpToDate && message === null && (await readSetting(folder, 'merge.ff')) !== 'false') {
    return head;
  }

  const { tree, conflicts } = isUpToDate
    ? { tree: `${head}^{tree}`, conflicts: [] }
    : await previewMerge(folder, onto, head);
  if (conflicts.length > 0) {
    throw new Refused(
      'conflict',
      `This branch conflicts with ${name} in ${listed(conflicts)}. Choose Update branch first.`,
    );
  }
  if (!tree) {
    throw new Refused(
      'conflict',
      `This git can merge only a branch that is up to date with ${name}. Choose Update branch first.`,
    );
  }

  const parents = (message === null ? [onto, head] : [onto]).flatMap((id) => ['-p', id]);
  const signs = (await readSetting(folder, 'commit.gpgSign')) === 'true' ? ['--gpg-sign'] : [];
  const input = `${message?.trim() ?? `Merge branch '${branch}'`}\n`;
  return git(folder, ['commit-tree', ...signs, ...parents, tree], { input }).then(
    firstLineOf,
    (error: unknown) => {
      throw error instanceof GitError
        ? new Refused('conflict', `The commit could not be made. ${error.message}`)
        : error;
    },
  );
}
