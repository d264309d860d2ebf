// Cleans up after a git that was killed during an Update or a Merge.
import { findRepository } from '../../git/repository';
import type { HostFolder } from '../../hosts/host';
import type { Step } from '../../runtimes/shell/script';
import { gitOn } from '../actions/run-action';
import type { RecordedMove } from '../branch-records';
import { blobsIn, writtenByGit } from '../written-by-git';

/** A lock file created this long after the move began is assumed to be another program's. */
const longestMoveMs = 10 * 60_000;

/**
 * Removes the lock files that a killed git left, and returns the steps that restore the files that
 * git had written. None of those files had uncommitted changes when the move began. A file that
 * anyone has edited since is left alone.
 *
 * A rebase also writes the branch's own files again, so `replayedOn` is the commit that it had reached.
 */
export async function rollbackSteps(
  host: HostFolder['host'],
  move: RecordedMove,
  replayedOn: string | null = null,
): Promise<Step[]> {
  const top = { host, cwd: move.checkout };
  await removeLocks(top, move);
  const targets = [move.tree, replayedOn].filter((target) => target !== null);
  if (targets.length === 0) return [];
  const found = await Promise.all(targets.map((target) => writtenByGit(top, move.from, target)));
  const written = [...new Set(found.flat())];
  const before = await blobsIn(top, move.from);

  const on = (some: readonly string[], ...args: string[]): Step[] =>
    some.length > 0 ? [gitOn(some, '-C', top.cwd, ...args)] : [];
  return [
    // `git restore` deletes a new file only if the index lists it.
    ...on(
      written.filter((path) => !before.has(path)),
      'add',
      '--intent-to-add',
      '--force',
      '--sparse',
    ),
    ...on(written, 'restore', `--source=${move.from}`, '--staged', '--worktree'),
  ];
}

export async function removeLocks(
  top: HostFolder,
  { ref, startedAt, hasExited }: RecordedMove,
): Promise<void> {
  const { disk } = top.host;
  const repository = await findRepository(top);
  if (!repository || hasExited) return;
  const { aheadMs, errorMs } = await disk.clockOffset();
  const places = {
    [`${repository.objects}/..`]: [`${ref}.lock`],
    [repository.directory]: [
      `${ref}.lock`,
      'index.lock',
      'HEAD.lock',
      'ORIG_HEAD.lock',
      'AUTO_MERGE.lock',
      'MERGE_MSG.lock',
    ],
  };
  for (const [folder, names] of Object.entries(places)) {
    for (const [name, { modifiedAt }] of await disk.inspect(folder, names)) {
      const afterMs = modifiedAt - aheadMs - startedAt;
      if (afterMs > -errorMs - 2000 && afterMs < longestMoveMs) await disk.put(folder, name, null);
    }
  }
}
