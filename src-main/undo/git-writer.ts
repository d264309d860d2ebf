// Performs the git side of an undo: restoring index entries and aborting an unfinished operation. No command
// here touches the working tree. Those files are undone like any others, which preserves other people's
// edits.
import { isDeepStrictEqual } from 'node:util';
import type { NamedFile } from '#contract/changes';
import type { GitStep } from '../checkpoints/unfinished-undos';
import { describeError } from '../database/storage-failure';
import { asFields, git, GitError } from '../git/git';
import { findRepository } from '../git/repository';
import {
  folderAt,
  inFolder,
  readSnapshot,
  type GitOperation,
  type RepositorySnapshot,
} from '../git/snapshot';
import { MissingFolderError, type HostFolder } from '../hosts/host';

const staysStaged = 'Its staged version has changed since the turn, and stays staged';

/** Returns the paths that could not be restored. Repeating a step, as after a crash, is harmless. */
export async function applyGitStep(
  outer: HostFolder,
  step: GitStep,
  unwritten: ReadonlySet<string>,
): Promise<NamedFile[]> {
  const { place, abort } = step;
  const folder = folderAt(outer, place);
  try {
    const repository = await findRepository(folder);
    if (!repository) return [];
    const now = await readSnapshot(folder, repository, place);
    if (!abort) return await putBackIndex(folder, now, step, unwritten);
    // If an earlier attempt crashed after restoring a rebase's HEAD, the operation's id has changed.
    const isSame =
      now.operation?.id === abort.id ||
      (abort.start && isDeepStrictEqual(now.operation?.start, abort.start));
    return isSame ? await abortOperation(folder, now, step, abort) : [];
  } catch (error) {
    if (!(error instanceof GitError || error instanceof MissingFolderError)) throw error;
    const what = abort ? `The ${abort.name} is still under way` : 'The index could not be put back';
    return [{ path: place ? `${place}/.git` : '.git', reason: `${what}. ${describeError(error)}` }];
  }
}

async function putBackIndex(
  folder: HostFolder,
  now: RepositorySnapshot,
  { head, index }: GitStep,
  unwritten: ReadonlySet<string>,
): Promise<NamedFile[]> {
  const staged = new Map(now.staged.map((one) => [one.path, one]));
  const wanted = new Map<string, readonly string[]>();
  const left: NamedFile[] = [];
  for (const { path, was, becomes } of index) {
    const { entries = null, committed = [] } = staged.get(path) ?? {};
    const place = inFolder(now, path) ?? path;
    // If nothing is staged and HEAD has moved, the user has committed the file since the turn.
    const isCommitted = !entries && now.head !== head;
    if (isDeepStrictEqual(entries, becomes) || isCommitted || unwritten.has(place)) continue;
    if (isDeepStrictEqual(entries, was)) wanted.set(path, becomes ?? committed);
    else if (entries) left.push({ path: place, reason: staysStaged });
  }
  await writeIndex(folder, wanted);
  return left;
}

/**
 * Uses `--quit`, because `--abort` would overwrite files. `--quit` restores nothing, so HEAD and the index
 * are restored first.
 */
async function abortOperation(
  folder: HostFolder,
  now: RepositorySnapshot,
  { index }: GitStep,
  { name, start }: GitOperation,
): Promise<NamedFile[]> {
  const ofTurn = new Map(index.map((change) => [change.path, change]));
  const committed = new Map(now.staged.map((one) => [one.path, one.committed]));
  const stagedByOthers = now.staged.filter(({ path, entries }) => {
    const { was, becomes } = ofTurn.get(path) ?? {};
    const isConflict = entries.some((entry) => !entry.endsWith(' 0'));
    return !isConflict && ![was, becomes].some((known) => isDeepStrictEqual(entries, known));
  });
  const wanted = new Map<string, readonly string[]>();
  for (const { path, becomes } of index) {
    // For a rebase, the `read-tree` below already resets the path to its committed entry.
    const entries = becomes ?? (start ? undefined : committed.get(path));
    if (entries) wanted.set(path, entries);
  }
  for (const { path, entries } of stagedByOthers) wanted.set(path, entries);

  if (start) {
    await git(folder, ['read-tree', '--reset', start.commit]);
    const reason = ['-m', 'rebase: aborted by an undo'];
    await git(
      folder,
      start.branch
        ? ['symbolic-ref', ...reason, 'HEAD', start.branch]
        : ['update-ref', '--no-deref', ...reason, 'HEAD', start.commit],
    );
    await git(folder, ['update-ref', '-d', 'REBASE_HEAD']);
  }
  await writeIndex(folder, wanted);
  await git(folder, [name, '--quit']);
  return stagedByOthers
    .filter(({ path }) => ofTurn.has(path))
    .map(({ path }) => ({ path: inFolder(now, path) ?? path, reason: staysStaged }));
}

async function writeIndex(
  folder: HostFolder,
  wanted: ReadonlyMap<string, readonly string[]>,
): Promise<void> {
  const repository = wanted.size > 0 && (await findRepository(folder));
  if (!repository) return;
  const [anyEntry = ''] = [...wanted.values()].flat();
  const noObject = '0'.repeat((repository.head ?? anyEntry.split(' ')[1])?.length ?? 40);
  // A line with mode 0 removes all of a path's stages.
  const lines = [...wanted].flatMap(([path, entries]) =>
    [`0 ${noObject}`, ...entries].map((entry) => `${entry}\t${path}`),
  );
  await git(folder, ['update-index', '-z', '--index-info'], { input: asFields(lines) });
}
