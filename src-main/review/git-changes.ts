import { limits } from '#contract/limits';
import { Refused } from '#contract/reply';
import { specialModes, type FileSide, type ReviewedFile } from '#contract/review';
import { allFinished } from '../base/all-finished';
import { ancestorsOf, childOf } from '../base/relative-paths';
import type { Checkout } from '../git/branch';
import type { RawChange, RawSide } from '../git/diff-output';
import { attributeOf, checkedOut, diffWithFile } from '../git/filters';
import { firstLineOf, git, GitError } from '../git/git';
import { findRepository, type Repository } from '../git/repository';
import { folderAt } from '../git/snapshot';
import { workingChanges } from '../git/working-changes';
import { submodulesOf } from '../git/worktrees';
import { stampOf } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';

/** Limits on counting lines in filtered files, each of which takes several runs of git and a full read. */
const countedFiltered = { files: 20, bytes: limits.diffBytes };

/** Returns the commit that a scope compares the files with, or null if the repository has no commit yet. */
export async function commitBehind(
  folder: HostFolder,
  { head, base, state }: Checkout,
  scope: 'uncommitted' | 'branch',
): Promise<string | null> {
  if (scope === 'uncommitted') return head;
  if (!head) throw new Refused('not_found', 'This repository has no commit yet.');
  if (!base) {
    throw new Refused('not_found', 'There is no other branch to compare this one with.');
  }
  // Given several copies of the base, git takes the newest commit that HEAD shares with any of them.
  const found = await git(folder, ['merge-base', head, ...base.refs], {
    accepts: (code) => code === 1,
  });
  if (found.code === 0) return firstLineOf(found);
  throw new Refused('not_found', `This branch has no commit in common with ${state.base}.`);
}

/** Compares a commit with the files on disk, and adds the uncommitted edits inside submodules. */
export async function changesSince(
  folder: HostFolder,
  repository: Repository,
  commit: string | null,
  { countsLines = true } = {},
): Promise<ReviewedFile[]> {
  const changes = await workingChanges(folder, repository, commit, countsLines);
  const paths = changes.flatMap(({ path, after }) => (after ? path : []));
  const [filters, onDisk, inSubmodules] = await allFinished([
    attributeOf(folder, 'filter', countsLines ? paths : []),
    folder.host.disk.inspect(folder.cwd, paths),
    editsInSubmodules(folder, repository),
  ]);
  const ranks = new Map([...filters.keys()].map((path, rank) => [path, rank]));

  const files: ReviewedFile[] = [];
  for (const change of changes) {
    const { path, oldPath, before, after } = change;
    const info = onDisk.get(path);
    const rank = ranks.get(path) ?? -1;
    const isCountable = rank < countedFiltered.files && (info?.size ?? 0) <= countedFiltered.bytes;
    const lines =
      rank < 0 ? change.lines : isCountable ? await unfilteredLines(folder, change) : null;
    files.push({
      path,
      oldPath,
      before: before && sideOf(before),
      after: after && { ...sideOf(after), ...(info && { id: stampOf(info) }) },
      added: lines?.added ?? null,
      removed: lines?.removed ?? null,
    });
  }
  return [...files, ...inSubmodules];
}

/**
 * Counts a filtered file's changed lines, where git would count those of the stored form, such as an LFS
 * pointer. Returns null if the earlier version is too large or not available locally.
 */
async function unfilteredLines(folder: HostFolder, { path, oldPath, before }: RawChange) {
  try {
    const old =
      before &&
      (await checkedOut(folder, { id: before.id, path: oldPath ?? path }, countedFiltered.bytes));
    if (old?.isCut) return null;
    const counts = await diffWithFile(folder, old?.output ?? Buffer.of(), path, {
      flags: ['--numstat'],
    });
    const [, added, removed] = /^(\d+)\t(\d+)/.exec(String(counts.output)) ?? [];
    return added ? { added: Number(added), removed: Number(removed) } : null;
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}

async function editsInSubmodules(
  folder: HostFolder,
  { prefix }: Repository,
): Promise<ReviewedFile[]> {
  const { host, cwd } = folder;
  const top = `${cwd}/${prefix.replace(/[^/]+/g, '..')}`;
  if (!(await host.disk.kindOf(`${top}.gitmodules`))) return [];
  const files: ReviewedFile[][] = [];
  for (const submodule of await submodulesOf(folder)) {
    const inner = folderAt(folder, submodule);
    const repository =
      (await host.disk.kindOf(`${inner.cwd}/.git`)) && (await findRepository(inner));
    if (!repository || repository.prefix) continue;
    const edits = await changesSince(inner, repository, repository.head);
    files.push(
      edits.map((file) => ({
        ...file,
        path: childOf(submodule, file.path),
        oldPath: file.oldPath && childOf(submodule, file.oldPath),
        submodule: file.submodule ? childOf(submodule, file.submodule) : submodule,
      })),
    );
  }
  return files.flat();
}

/** Returns the innermost repository that contains a path, and the path relative to that repository. */
export async function innermostFor(
  folder: HostFolder,
  path: string,
): Promise<{ folder: HostFolder; path: string }> {
  const way = ancestorsOf(path);
  const found = await folder.host.disk.inspect(
    folder.cwd,
    way.flatMap((one) => [one, `${one}/.git`]),
  );
  const isReal = way.every((one) => (found.get(one)?.kind ?? 'folder') === 'folder');
  const place = isReal && way.findLast((one) => found.has(`${one}/.git`));
  return place
    ? { folder: folderAt(folder, place), path: path.slice(place.length + 1) }
    : { folder, path };
}

function sideOf({ id, mode }: RawSide): FileSide {
  const bits = parseInt(mode, 8);
  const isSpecial = bits === specialModes.link || bits === specialModes.submodule;
  return { id, mode: isSpecial ? bits : bits & 0o777 };
}
