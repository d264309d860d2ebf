// Continue and Abort, for an update that stopped at a conflict, and for an Update or Merge that was cut short.
import { listed } from '#contract/amounts';
import type { UnfinishedLanding } from '#contract/landing';
import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { currentBranch, type Checkout } from '../../git/branch';
import { git } from '../../git/git';
import type { HostFolder } from '../../hosts/host';
import { lineOf, type BranchMove, type Step } from '../../runtimes/shell/script';
import { gitOn, runAction, stepOf, type Action } from '../actions/run-action';
import type { BranchRecord } from '../branch-records';
import type { PublishingParts } from '../publishing-parts';
import { topOf } from '../repository-top';
import { readBranch } from '../standing/standing';
import { conflictedFiles } from './conflicted-files';
import { removeLocks, rollbackSteps } from './interrupted-move';
import { differingPaths, isMergeCommitted } from './unfinished';
import { stopsAtConflict } from './update';

type Way = Payload<'finishLanding'>['way'];

export function finishLanding(
  parts: PublishingParts,
  request: Payload<'finishLanding'>,
): Promise<Operation | null> {
  const { way, token } = request;
  return runAction(parts, request, async (context) => {
    const { standing, checkout, key } = (await readBranch(parts, context, context.folder)) ?? {};
    const unfinished = standing?.unfinished;
    if (!checkout || !key || unfinished?.token !== token) {
      throw new Refused(
        'conflict',
        'The files have changed since they were shown. Look at them again.',
      );
    }
    const top = topOf(context.folder, checkout);
    const { move } = parts.branches.get(key);
    const steps = checkout.operation
      ? await stepsInOperation(top, checkout, unfinished, way, move)
      : await stepsAfterInterruption(top, way, move);
    if (steps.length === 0) {
      parts.branches.change(key, { move: undefined });
      return null;
    }

    const { kind } = unfinished;
    const inOperation: BranchMove = {
      kind,
      checkout: top.cwd,
      ref: `refs/heads/${key.branch}`,
      from: checkout.operation?.start?.commit ?? checkout.head ?? '',
      tree: null,
    };
    const action: Action = {
      line: lineOf(...steps.filter(({ input }) => input === undefined)) || 'git status --short',
      branch: key.branch,
      operationId: checkout.operation?.id ?? null,
      steps,
      move: move ?? inOperation,
      ...(kind === 'merge' &&
        move?.tree && {
          project: move.checkout,
          checkouts: { [move.checkout]: move.ref.replace('refs/heads/', '') },
        }),
      ...(way === 'continue'
        ? {
            title: {
              doing: `Continuing the ${kind}`,
              done: `Finished the ${kind}`,
              atConflict: stopsAtConflict.stopped,
            },
            failure: `The ${kind} could not be finished.`,
          }
        : {
            title: { doing: `Aborting the ${kind}`, done: `Aborted the ${kind}` },
            failure: `The ${kind} could not be aborted.`,
          }),
    };
    return action;
  });
}

/**
 * For a move that was interrupted before git recorded a merge or rebase in progress. The files are
 * restored, and Continue then repeats the move.
 */
async function stepsAfterInterruption(
  top: HostFolder,
  way: Way,
  move: BranchRecord['move'],
): Promise<Step[]> {
  if (!move) return [];
  const name = move.ref.replace('refs/heads/', '');
  const there = { host: top.host, cwd: move.checkout };
  if (move.tree && (await currentBranch(there).catch(() => null)) !== name) {
    // The checkout has switched branches, so the partly written files are gone and there is nothing
    // to restore.
    if (way === 'abort') return [];
    throw new Refused(
      'conflict',
      `${move.checkout} is no longer on ${name}. Choose Abort, and begin again.`,
    );
  }
  return [
    ...(await rollbackSteps(top.host, move)),
    ...(way === 'continue' && move.step ? [move.step] : []),
  ];
}

async function stepsInOperation(
  top: HostFolder,
  checkout: Checkout,
  { isCutShort, unresolved }: UnfinishedLanding,
  way: Way,
  move: BranchRecord['move'],
): Promise<Step[]> {
  const command = checkout.operation?.name === 'rebase' ? 'rebase' : 'merge';
  if (move) await removeLocks(top, move);
  if (await isMergeCommitted(top, checkout)) return [stepOf('git', 'merge', '--quit')];
  const abort = stepOf('git', command, '--abort');
  // `--abort` leaves behind new files that a killed git had written but not yet added to the index,
  // so remove those first.
  const replayedOn = command === 'rebase' ? checkout.head : null;
  const rollback = isCutShort && move ? await rollbackSteps(top.host, move, replayedOn) : [];
  const aborting = [...rollback, abort];
  if (way === 'abort') return aborting;
  // A rebase begins with a clean working tree, so any edit since is part of the resolution. `git
  // rebase --continue` also requires every edit to be staged.
  const paths = [
    ...new Set([
      ...(await conflictedFiles(top)).map(({ path }) => path),
      ...(command === 'rebase' ? await differingPaths(top) : []),
    ]),
  ];
  const staging = paths.length > 0 ? [gitOn(paths, '-C', top.cwd, 'add', '--all', '--sparse')] : [];

  // A rebase that is killed while replaying a commit has already marked that commit as done.
  // `--continue` would drop the commit, so start again instead.
  if (command === 'rebase' && isCutShort) {
    return [
      ...aborting,
      move?.step ?? stepOf('git', 'rebase', '--no-autostash', await rebaseTarget(top, checkout)),
    ];
  }
  const marked = [...new Set([...unresolved, ...(await stagedWithMarkers(top, command))])];
  if (marked.length > 0) {
    throw new Refused('conflict', `Conflicts are left in ${listed(marked)}. Resolve them first.`);
  }
  return [...staging, stepOf('git', command, '--continue')];
}

async function rebaseTarget({ host }: HostFolder, { directory }: Checkout): Promise<string> {
  const [merging, applying] = await Promise.all(
    ['rebase-merge', 'rebase-apply'].map((name) =>
      host.disk.readFile(`${directory}/${name}/onto`, 100),
    ),
  );
  return String(merging ?? applying).trim();
}

/**
 * Finds conflict markers that were staged by mistake. A marker that either side already had is the
 * file's own content.
 */
async function stagedWithMarkers(top: HostFolder, command: 'merge' | 'rebase'): Promise<string[]> {
  const [ours = [], theirs = []] = await Promise.all(
    ['HEAD', command === 'merge' ? 'MERGE_HEAD' : 'REBASE_HEAD'].map(async (side) => {
      const { output } = await git(top, ['diff', '--cached', '--check', side, '--'], {
        accepts: () => true,
      });
      return [...String(output).matchAll(/^(.+):\d+: leftover conflict marker$/gm)].flatMap(
        ([, path]) => path ?? [],
      );
    }),
  );
  return ours.filter((path) => theirs.includes(path));
}
