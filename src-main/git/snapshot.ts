// Reads a repository's HEAD, staged files, stash and unfinished operation, without writing to the repository.
import pLimit from 'p-limit';
import { childOf, parentOf } from '../base/relative-paths';
import { timestampResolutionOf } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';
import { changesIn } from './diff-output';
import { entriesIn, firstLineOf, git, GitError } from './git';
import { findRepository, type Repository } from './repository';

/** A path whose index entries differ from HEAD. Each entry reads "mode id stage". */
export interface StagedPath {
  /** Relative to the repository's root. */
  readonly path: string;
  /** Empty for a staged deletion. A conflict has up to three entries. */
  readonly entries: readonly string[];
  /** The entries that the path would have with nothing staged. */
  readonly committed: readonly string[];
}

export interface GitOperation {
  readonly name: 'merge' | 'rebase' | 'am' | 'cherry-pick' | 'revert';
  /** Stays the same only while the same operation is stopped at the same commit. */
  readonly id: string;
  /** The commit that holds the uncommitted work that git stashed for the duration of the operation. */
  readonly autostash?: string;
  /** Where a rebase began. `branch` is a full ref, or null for a detached HEAD. */
  readonly start?: { readonly commit: string; readonly branch: string | null };
}

export interface RepositorySnapshot {
  /** The path of a nested repository in the folder, or '' for the repository that contains the folder. */
  readonly place: string;
  /** The folder's path relative to the root of its repository. It ends with a slash unless it is empty. */
  readonly prefix: string;
  readonly head: string | null;
  /** How many entries HEAD's reflog has. */
  readonly headMoves: number;
  readonly staged: readonly StagedPath[];
  readonly stash: readonly string[];
  readonly operation: GitOperation | null;
}

const repositoriesAtOnce = 4;

/** Reads the snapshots of a folder's repositories, and caches each until its git directory changes. */
export class SnapshotReader {
  readonly #known = new Map<
    string,
    { repository: Repository; stamp: string; snapshot: RepositorySnapshot }
  >();

  /** A repository that git cannot read is left out. */
  async read(
    folder: HostFolder,
    own: Repository | null,
    nested: readonly string[],
  ): Promise<RepositorySnapshot[]> {
    const places = own ? ['', ...nested] : nested;
    const snapshots = await pLimit(repositoriesAtOnce).map(places, (place) =>
      this.#readOne(folder, place, place ? undefined : own).catch((error: unknown) => {
        if (error instanceof GitError) return null;
        throw error;
      }),
    );
    return snapshots.filter((snapshot) => snapshot !== null);
  }

  async #readOne(
    outer: HostFolder,
    place: string,
    own: Repository | null | undefined,
  ): Promise<RepositorySnapshot | null> {
    const folder = folderAt(outer, place);
    const known = this.#known.get(place);
    if (known && known.stamp === (await stampOf(folder, own ?? known.repository))) {
      return known.snapshot;
    }
    this.#known.delete(place);
    const repository = own ?? (await findRepository(folder));
    // If a nested `.git` is not a valid repository, git finds the enclosing repository instead.
    if (!repository || (place && repository.prefix)) return null;
    const stamp = await stampOf(folder, repository);
    const snapshot = await readSnapshot(folder, repository, place);
    if (stamp) this.#known.set(place, { repository, stamp, snapshot });
    return snapshot;
  }
}

export function folderAt(folder: HostFolder, place: string): HostFolder {
  return place ? { ...folder, cwd: `${folder.cwd}/${place}` } : folder;
}

/** Makes a repository's path relative to the session's folder. Returns null for a path outside it. */
export function inFolder(
  { place, prefix }: Pick<RepositorySnapshot, 'place' | 'prefix'>,
  path: string,
): string | null {
  return path.startsWith(prefix) ? childOf(place, path.slice(prefix.length)) : null;
}

export async function readSnapshot(
  folder: HostFolder,
  repository: Repository,
  place: string,
): Promise<RepositorySnapshot> {
  const { head, prefix } = repository;
  const tolerant = { accepts: () => true };
  const [staged, operation, stash, moves] = await Promise.all([
    readStaged(folder, head),
    readOperation(folder, repository),
    git(folder, ['rev-list', '--walk-reflogs', 'refs/stash', '--'], tolerant),
    git(folder, ['rev-list', '--walk-reflogs', '--count', 'HEAD', '--'], tolerant),
  ]);
  const stashed = String(stash.output).match(/\w+/g) ?? [];
  const headMoves = Number(firstLineOf(moves));
  return { place, prefix, head, headMoves, staged, stash: stashed, operation };
}

/**
 * Returns a cache key that changes whenever git's state does, or null if the last change is too recent to
 * trust. Git writes each file by renaming a `.lock` file, which updates the ctime of the containing
 * directory.
 */
async function stampOf(
  { host, cwd }: HostFolder,
  { directory, objects, head }: Repository,
): Promise<string | null> {
  const common = parentOf(objects.replaceAll('\\', '/'));
  const watched = [
    ...['', '/logs/HEAD', '/reftable'].map((file) => directory + file),
    ...['/logs/refs/stash', '/reftable'].map((file) => common + file),
  ];
  const [found, clock] = await Promise.all([
    host.disk.inspect(cwd, watched),
    host.disk.clockOffset(),
  ]);
  const times = watched.map((file) => found.get(file)?.changedAt ?? 0);
  // Another write within the same tick of the file system's clock would not change the ctime.
  const newest = Math.max(...times);
  const isSettled =
    newest + timestampResolutionOf(newest) < Date.now() + clock.aheadMs - clock.errorMs;
  return isSettled ? [directory, head, ...times].join() : null;
}

async function readStaged(folder: HostFolder, head: string | null): Promise<StagedPath[]> {
  const base = head ?? firstLineOf(await git(folder, ['hash-object', '-t', 'tree', '--stdin']));
  const flags = ['-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=dirty'];
  const listing = await git(folder, ['diff-index', '--cached', ...flags, base, '--', ':/']);
  const changes = changesIn(listing);
  // `diff-index` lists an unmerged path in the same way as a deleted path.
  const conflicts = changes.some(({ after }) => !after) ? await readConflicts(folder) : undefined;
  return changes.map(({ path, before, after }) => ({
    path,
    entries: conflicts?.get(path) ?? (after ? [`${after.mode} ${after.id} 0`] : []),
    committed: before ? [`${before.mode} ${before.id} 0`] : [],
  }));
}

async function readConflicts(folder: HostFolder): Promise<Map<string, string[]>> {
  const listing = await git(folder, ['ls-files', '--unmerged', '--full-name', '-z', ':/']);
  const conflicts = new Map<string, string[]>();
  for (const { path, columns } of entriesIn(listing)) {
    conflicts.set(path, [...(conflicts.get(path) ?? []), columns.join(' ')]);
  }
  return conflicts;
}

/** Returns the unfinished merge, rebase, `git am`, cherry-pick or revert, if there is one. */
export async function readOperation(
  folder: HostFolder,
  { directory, head }: Repository,
): Promise<GitOperation | null> {
  const { host } = folder;
  const refs = {
    MERGE_HEAD: 'merge',
    CHERRY_PICK_HEAD: 'cherry-pick',
    REVERT_HEAD: 'revert',
  } as const;
  const found = await host.disk.inspect(directory, [
    ...['rebase-merge', 'rebase-apply', 'rebase-apply/applying', 'reftable'],
    ...Object.keys(refs),
  ]);
  if (found.size === 0) return null;

  const rebase = ['rebase-merge', 'rebase-apply'].find((name) => found.has(name));
  if (found.has('rebase-apply/applying')) return { name: 'am', id: `am ${head}` };
  if (rebase) {
    const read = async (file: string): Promise<string> =>
      String((await host.disk.readFile(`${directory}/${rebase}/${file}`, 4096)) ?? '').trim();
    const [commit, branch] = [await read('orig-head'), await read('head-name')];
    const start = { commit, branch: branch.startsWith('refs/') ? branch : null };
    const autostash = await read('autostash');
    return {
      name: 'rebase',
      id: `rebase ${commit} ${head}`,
      start,
      ...(autostash && { autostash }),
    };
  }
  // With reftable (seen in git 2.56) these refs are not files in the git directory, so git resolves them.
  const resolved = await git(folder, ['cat-file', '--batch-check'], {
    input: [...Object.keys(refs), 'MERGE_AUTOSTASH'].join('\n'),
  });
  const answers = String(resolved.output).split('\n');
  const at = answers.findIndex((answer) => answer.includes(' commit '));
  const name = Object.values(refs)[at];
  const autostash = /^(\w+) commit /.exec(answers[Object.keys(refs).length] ?? '')?.[1];
  return name
    ? { name, id: `${name} ${answers[at]} ${head}`, ...(autostash && { autostash }) }
    : null;
}
