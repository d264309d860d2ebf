import { KeyedLocks } from '../base/keyed-locks';
import { sha256 } from '../base/sha256';
import type { HostFolder } from '../hosts/host';
import { changesIn, listingFlags, plainDiffFlags, type RawChange } from './diff-output';
import { attributeOf, lfsStorageIn, withScratchFolder } from './filters';
import { alternateObjectsEnv, fieldsOf, firstLineOf, git, NotFetchedError } from './git';
import type { Repository } from './repository';

const scratchLocks = new KeyedLocks();
const rawListing = ['-z', '--raw', '--no-abbrev'];

/**
 * Compares a commit with the files on disk, including untracked files. Git only compares files that are in an
 * index, so untracked files are added to a copy of the index. Nothing in the repository is written.
 * Without `countsLines` git need not read the files, but the result may include one whose times alone changed.
 */
export async function workingChanges(
  folder: HostFolder,
  repository: Repository,
  commit: string | null,
  countsLines: boolean,
): Promise<RawChange[]> {
  const { host, cwd } = folder;
  const base = commit ?? firstLineOf(await git(folder, ['hash-object', '-t', 'tree', '--stdin']));
  const scratch = `${(await host.disk.places()).own}/comparing/${sha256(cwd).slice(0, 16)}`;
  const env = {
    GIT_INDEX_FILE: `${scratch}/index`,
    GIT_OBJECT_DIRECTORY: scratch,
    ...alternateObjectsEnv(repository.objects),
  };
  const config = [
    'core.splitIndex=false',
    'core.safecrlf=false',
    'core.bigFileThreshold=20m',
    lfsStorageIn(scratch),
  ];
  const compare = async (command: string, ...flags: string[]): Promise<RawChange[]> => {
    // Edits inside a submodule are listed by a separate comparison in that submodule.
    const common = [...plainDiffFlags, '--relative', '--ignore-submodules=dirty', base, '--'];
    return changesIn(await git(folder, [command, ...flags, ...common], { env, config }));
  };

  return scratchLocks.hold(`${host.id} ${scratch}`, async () => {
    await host.disk.copyIntoEmptyFolder(repository.index, env.GIT_INDEX_FILE);
    // `git add` exits with 1 if it meets a nested repository that has no commit.
    const accepts = (code: number): boolean => code === 1;
    const adding = ['add', '--intent-to-add', '--sparse', '--ignore-errors', '.'];
    await git(folder, adding, { env, config, accepts });
    try {
      if (!countsLines) return await compare('diff-index', ...rawListing, '--find-renames');
      return (await compare('diff-index', ...listingFlags, '--find-renames')).filter(
        ({ lines }) => lines,
      );
    } catch (error) {
      if (!(error instanceof NotFetchedError)) throw error;
      return compare('diff', ...rawListing, '--no-renames');
    }
  });
}

/** Returns the paths that `.gitattributes` marks with GitHub's `linguist-generated` attribute. */
export async function generatedAmong(
  folder: HostFolder,
  paths: readonly string[],
): Promise<Set<string>> {
  const values = await attributeOf(folder, 'linguist-generated', paths);
  return new Set(paths.filter((path) => ['set', 'true'].includes(values.get(path) ?? '')));
}

export async function untrackedFiles(folder: HostFolder): Promise<string[]> {
  return fieldsOf(await git(folder, ['ls-files', '--others', '--exclude-standard', '-z']));
}

/** Each path in the folder that differs from HEAD or from the index, the untracked ones too. */
export async function uncommittedPaths(folder: HostFolder): Promise<string[]> {
  const flags = ['--porcelain', '-z', '--no-renames', '-uall', '--ignore-submodules=dirty'];
  const [status, prefix] = await Promise.all([
    withScratchFolder(folder, (scratch) =>
      git(folder, ['status', ...flags, '--', '.'], { config: [lfsStorageIn(scratch)] }),
    ),
    git(folder, ['rev-parse', '--show-prefix']).then(firstLineOf),
  ]);
  return [...new Set(fieldsOf(status).map((record) => record.slice(`XY ${prefix}`.length)))];
}
