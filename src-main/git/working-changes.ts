import { KeyedLocks } from '../base/keyed-locks';
import { sha256 } from '../base/sha256';
import type { HostFolder } from '../hosts/host';
import { changesIn, listingFlags, plainDiffFlags, type RawChange } from './diff-output';
import { asFields, borrowing, fieldsOf, firstLineOf, git } from './git';
import type { Repository } from './repository';

const scratchLocks = new KeyedLocks();

/**
 * What differs between a commit and a folder's files, the untracked ones included. Git compares only
 * what an index names, so they are announced to a copy of it. Nothing in the repository is written.
 */
export async function workingChanges(
  folder: HostFolder,
  repository: Repository,
  commit: string | null,
): Promise<RawChange[]> {
  const { host, cwd } = folder;
  const base = commit ?? firstLineOf(await git(folder, ['hash-object', '-t', 'tree', '--stdin']));
  const scratch = `${(await host.disk.places()).own}/comparing/${sha256(cwd).slice(0, 16)}`;
  const env = {
    GIT_INDEX_FILE: `${scratch}/index`,
    GIT_OBJECT_DIRECTORY: scratch,
    ...borrowing(repository.objects),
  };
  const config = ['core.splitIndex=false', 'core.safecrlf=false', 'core.bigFileThreshold=20m'];

  return scratchLocks.hold(`${host.id} ${scratch}`, async () => {
    await host.disk.copyAlone(repository.index, env.GIT_INDEX_FILE);
    // It ends with 1 at a repository inside this one that has no commit.
    const accepts = (code: number): boolean => code === 1;
    await git(folder, ['add', '--intent-to-add', '--ignore-errors', '.'], { env, config, accepts });
    const flags = [...listingFlags, ...plainDiffFlags, '--relative', '--find-renames'];
    // To find a submodule dirty, git would run there, under that one's configuration.
    const args = ['diff-index', ...flags, '--ignore-submodules=dirty', base, '--'];
    return changesIn(await git(folder, args, { env, config })).filter(({ lines }) => lines);
  });
}

/** Those of the paths that `.gitattributes` marks as generated, in the way that GitHub reads. */
export async function generatedAmong(
  folder: HostFolder,
  paths: readonly string[],
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const args = ['check-attr', '-z', '--stdin', 'linguist-generated'];
  const fields = fieldsOf(await git(folder, args, { input: asFields(paths) }));
  return new Set(paths.filter((_, at) => ['set', 'true'].includes(fields[at * 3 + 2] ?? '')));
}

export async function untrackedFiles(folder: HostFolder): Promise<string[]> {
  return fieldsOf(await git(folder, ['ls-files', '--others', '--exclude-standard', '-z']));
}

/** Each path that differs from HEAD or from the index, the untracked ones too, from the repository's top. */
export async function uncommittedPaths(folder: HostFolder): Promise<string[]> {
  const flags = ['--porcelain', '-z', '--no-renames', '-uall', '--ignore-submodules=dirty'];
  const records = fieldsOf(await git(folder, ['status', ...flags]));
  return [...new Set(records.map((record) => record.slice('XY '.length)))];
}
