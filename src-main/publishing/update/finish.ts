// Continue and Abort, for an update that stopped at a conflict, and for an Update or Merge that was cut short.
import type { UnfinishedLanding } from '#contract/landing';
import type { Operation } from '#contract/operation';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { currentBranch, type Checkout } from '../../git/branch';
import { asFields, git } from '../../git/git';
import type { HostFolder } from '../../hosts/host';
import { lineOf, type BranchMove, type Step } from '../../runtimes/shell/script';
import { runAction, stepOf, type Action } from '../actions/run-action';
import type { BranchRecord } from '../branch-records';
import { listed, removeLocks, stepsBack } from '../in-the-way';
import type { PublishingParts } from '../publishing-parts';
import { topOf } from '../repository-top';
import { readBranch } from '../standing/standing';
import { conflictedFiles } from './conflicted-files';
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
      : await stepsAfterCut(top, way, move);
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

/** Git had not recorded anything yet. The files go back to how they were, and Continue begins again. */
async function stepsAfterCut(
  top: HostFolder,
  way: Way,
  move: BranchRecord['move'],
): Promise<Step[]> {
  if (!move) return [];
  const name = move.ref.replace('refs/heads/', '');
  const there = { host: top.host, cwd: move.checkout };
  if (move.tree && (await currentBranch(there).catch(() => null)) !== name) {
    // The files that git left half done went with the checkout, so there is nothing to put back.
    if (way === 'abort') return [];
    throw new Refused(
      'conflict',
      `${move.checkout} is no longer on ${name}. Choose Abort, and begin again.`,
    );
  }
  return [
    ...(await stepsBack(top.host, move)),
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
  // Git's own abort leaves the new files that a killed git had written and not yet listed in the index.
  const aborting = [...(isCutShort && move ? await stepsBack(top.host, move) : []), abort];
  if (way === 'abort') return aborting;
  // A rebase begins with everything committed, so any edit since is part of resolving. Git insists on it too.
  const paths = [
    ...new Set([
      ...(await conflictedFiles(top)).map(({ path }) => path),
      ...(command === 'rebase' ? await differingPaths(top) : []),
    ]),
  ];
  const staging =
    paths.length > 0
      ? [
          {
            ...stepOf(
              'git',
              '-C',
              top.cwd,
              'add',
              '--all',
              '--sparse',
              '--pathspec-from-file=-',
              '--pathspec-file-nul',
            ),
            input: asFields(paths.map((path) => `:(literal)${path}`)),
          },
        ]
      : [];

  // A rebase that is killed while it replays a commit has already crossed that commit off, and would drop it.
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

/** Finds markers that were staged by mistake. A marker that either side already had is part of the file. */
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
