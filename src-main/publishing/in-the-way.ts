// Finds the user's files that a move of a branch would overwrite, and the files that a killed git left half done.
import { Refused } from '#contract/reply';
import { ancestorsOf } from '../base/relative-paths';
import { asFields, entriesIn, fieldsOf, git } from '../git/git';
import { changedPaths } from '../git/history';
import { findRepository } from '../git/repository';
import { uncommittedPaths } from '../git/working-changes';
import type { HostFolder } from '../hosts/host';
import type { BranchMove, Step } from '../runtimes/shell/script';
import { stepOf } from './actions/run-action';

const namedFiles = 5;
/** A lock that was made this long after the move began is taken to be another program's. */
const longestMoveMs = 10 * 60_000;

export function listed(paths: readonly string[]): string {
  const more = paths.length > namedFiles ? ` and ${paths.length - namedFiles} more` : '';
  return paths.slice(0, namedFiles).join(', ') + more;
}

/**
 * Refuses if one of `paths` has uncommitted changes. Returns the ignored files among them. Git's own check
 * comes too late for a rebase, and `--no-overwrite-ignore` holds only for a fast-forward (seen in git 2.39).
 */
export async function checkWayIsClear(
  top: HostFolder,
  paths: readonly string[],
  where: string,
): Promise<string[]> {
  const wanted = new Set(paths);
  const clashes = (await uncommittedPaths(top)).filter((path) =>
    [path, ...ancestorsOf(path)].some((one) => wanted.has(one)),
  );
  if (clashes.length > 0) {
    throw new Refused(
      'conflict',
      `Uncommitted work in ${where} would be overwritten: ${listed(clashes)}. Commit it first.`,
    );
  }
  const tracked = new Set(fieldsOf(await git(top, ['ls-files', '-z'])));
  const trackedFolders = new Set([...tracked].flatMap(ancestorsOf));
  const untracked = [...new Set(paths.flatMap((path) => [...ancestorsOf(path), path]))].filter(
    (path) => !tracked.has(path),
  );
  const found = [...(await top.host.disk.inspect(top.cwd, untracked))];
  return found.flatMap(([path, { kind }]) =>
    kind !== 'folder' || (wanted.has(path) && !trackedFolders.has(path)) ? path : [],
  );
}

/**
 * Removes the locks that a killed git left, and returns the steps that put back the files that it had written.
 * No such file had uncommitted changes when the move began. A file that anyone has edited since stays.
 */
export async function stepsBack(
  host: HostFolder['host'],
  move: BranchMove & { startedAt: number },
): Promise<Step[]> {
  const top = { host, cwd: move.checkout };
  await removeLocks(top, move);
  if (!move.tree) return [];
  const paths = await changedPaths(top, move.from, move.tree);
  const [before, after] = await Promise.all([blobsIn(top, move.from), blobsIn(top, move.tree)]);
  const found = await host.disk.inspect(top.cwd, paths);
  const files = paths.filter((path) => found.get(path)?.kind === 'file' && !path.includes('\n'));
  const hashed = await git(top, ['hash-object', '--stdin-paths'], {
    input: files.map((path) => `./${path}\n`).join(''),
  });
  const ids = new Map(
    String(hashed.output)
      .split('\n')
      .map((id, index) => [files[index], id]),
  );

  const isByGit = async (path: string): Promise<boolean> => {
    const info = found.get(path);
    if (!info || info.kind === 'folder') return before.has(path);
    if (
      info.kind === 'link' ||
      info.size === 0 ||
      [before, after].some((blobs) => blobs.get(path) === ids.get(path))
    ) {
      return true;
    }
    return /^<{7} /m.test(String((await host.disk.read(top.cwd, path, info.size))?.bytes));
  };
  const written: string[] = [];
  for (const path of paths) if (await isByGit(path)) written.push(path);

  const on = (some: readonly string[], ...args: string[]): Step[] => {
    const step = stepOf(
      'git',
      '-C',
      top.cwd,
      ...args,
      '--pathspec-from-file=-',
      '--pathspec-file-nul',
    );
    return some.length > 0
      ? [{ ...step, input: asFields(some.map((path) => `:(literal)${path}`)) }]
      : [];
  };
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

async function blobsIn(top: HostFolder, tree: string): Promise<Map<string, string | undefined>> {
  const entries = entriesIn(await git(top, ['ls-tree', '-r', '-z', tree]));
  return new Map(entries.map(({ path, columns }) => [path, columns[2]]));
}

export async function removeLocks(
  top: HostFolder,
  { ref, startedAt }: BranchMove & { startedAt: number },
): Promise<void> {
  const { disk } = top.host;
  const repository = await findRepository(top);
  if (!repository) return;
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
