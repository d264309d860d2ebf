// Update branch: merges the incoming commits, or rebases onto them if the user's git config says to rebase.
import type { Incoming } from '#contract/landing';
import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { git } from '../../git/git';
import { changedPaths, listCommits, mergeBase, pathsAddedIn, readSetting } from '../../git/history';
import { previewMerge } from '../../git/merge-preview';
import type { HostFolder } from '../../hosts/host';
import { lineOf, type BranchMove, type Step } from '../../runtimes/shell/script';
import { runOnBranch, stepOf, type Action } from '../actions/run-action';
import { counted, listed } from '#contract/amounts';
import { checkOverwrites } from '../overwrite-check';
import type { PublishingParts } from '../publishing-parts';
import { topOf } from '../repository-top';
import { readBranch } from '../standing/standing';

const commitsInBriefing = 30;

export const stopsAtConflict = {
  failure: 'The branch was not updated.',
  stopped: 'The update stopped at a conflict',
};

/** Returns the ignored files that the update would overwrite, if the user has not agreed to that. */
export async function updateBranch(
  parts: PublishingParts,
  request: Payload<'updateBranch'>,
): Promise<{ readonly operation: Operation | null; readonly ignored: readonly string[] }> {
  let ignored: string[] = [];
  const operation = await runOnBranch(parts, request, async (folder, checkout, context) => {
    const { incoming } = (await readBranch(parts, context, folder))?.standing ?? {};
    if (incoming?.commit !== request.commit) {
      throw new Refused(
        'conflict',
        'The incoming commits have changed since they were shown. Look at them again.',
      );
    }
    const top = topOf(folder, checkout);
    const fork = await mergeBase(top, request.head, incoming.commit);
    if (!fork) {
      throw new Refused('conflict', `${incoming.name} has no commit in common with this branch.`);
    }
    const rebases = await rebaseSetting(top, request.branch);
    const replays = rebases !== null && fork !== request.head;
    await checkCleanEnough(top, replays);
    // A rebase also writes files that one replayed commit adds and a later commit removes. An
    // ignored file may have such a path now.
    const replayed = replays ? await pathsAddedIn(top, `${fork}..${request.head}`) : [];
    const inTheWay = await checkOverwrites(
      top,
      [...(await changedPaths(top, fork, incoming.commit)), ...replayed],
      'this folder',
    );
    ignored = inTheWay.filter((path) => !request.overwritten.includes(path));
    if (ignored.length > 0) return null;
    return updateAction(top, request, incoming, fork === request.head ? null : rebases);
  });
  return { operation, ignored };
}

/** Returns the flags for `git rebase`, or null if the user's git merges when it pulls. */
async function rebaseSetting(top: HostFolder, branch: string): Promise<string[] | null> {
  const setting =
    (await readSetting(top, `branch.${branch}.rebase`)) ?? (await readSetting(top, 'pull.rebase'));
  if (!setting || setting === 'false') return null;
  return setting === 'merges' || setting === 'm' ? ['--rebase-merges'] : [];
}

/**
 * Holdfast never stashes. This refuses the uncommitted changes that git would refuse, with a
 * clearer message.
 */
async function checkCleanEnough(top: HostFolder, rebases: boolean): Promise<void> {
  const args = [
    'diff',
    '--name-only',
    '--ignore-submodules=dirty',
    rebases ? 'HEAD' : '--cached',
    '--',
  ];
  const paths = String((await git(top, args)).output)
    .split('\n')
    .filter(Boolean);
  if (paths.length === 0) return;
  const cause = rebases
    ? 'Your git is set to rebase, which needs every change committed'
    : 'Git does not merge while changes are staged';
  throw new Refused('conflict', `${cause}: ${listed(paths)}. Commit them first.`);
}

async function updateAction(
  top: HostFolder,
  { branch, head, overwritten }: Payload<'updateBranch'>,
  { name, commit, count }: Incoming,
  rebaseFlags: readonly string[] | null,
): Promise<Omit<Action, 'branch'>> {
  const guard = overwritten.length > 0 ? [] : ['--no-overwrite-ignore'];
  const step: Step = rebaseFlags
    ? stepOf('git', 'rebase', '--no-autostash', ...rebaseFlags, commit)
    : stepOf(
        'git',
        'merge',
        '--no-autostash',
        '--ff',
        '--no-edit',
        ...guard,
        `--message=Merge ${name} into ${branch}`,
        commit,
      );
  const { tree } = await previewMerge(top, head, commit);
  const move: BranchMove = {
    kind: 'update',
    checkout: top.cwd,
    ref: `refs/heads/${branch}`,
    from: head,
    tree: tree ?? commit,
    step,
  };
  const commits = await listCommits(top, `--max-count=${commitsInBriefing}`, `${head}..${commit}`);
  const commitLines = commits.map(
    ({ id, author, subject }) => `${id.slice(0, 8)} ${subject} (${author})`,
  );
  return {
    line: lineOf(step),
    steps: [step],
    move,
    title: {
      doing: `Updating the branch from ${name}`,
      done: `Brought in ${counted(count, 'commit')} from ${name}`,
      atConflict: stopsAtConflict.stopped,
    },
    failure: stopsAtConflict.failure,
    briefing: `[The user is bringing ${counted(count, 'commit')} from ${name} into this branch. They are other people’s work, not yours.]\n${commitLines.join('\n')}`,
  };
}
