import { pathRulesOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';
import { asFields, fieldsOf, git, type GitOptions } from './git';

/** The current state of the repository that contains a folder. */
export interface Repository {
  /** Null before the first commit. */
  readonly head: string | null;
  /** The folder's path relative to the repository's root. It ends with a slash unless it is empty. */
  readonly prefix: string;
  /** The git directory. This path and the next two are absolute. */
  readonly directory: string;
  readonly index: string;
  readonly objects: string;
}

const notARepository = 128;

/** Null for a plain folder, and for a repository that git refuses to read. */
export async function findRepository(folder: HostFolder): Promise<Repository | null> {
  const paths = ['--show-prefix', '--git-dir', '--git-path', 'index', '--git-path', 'objects'];
  const { code, output } = await git(folder, ['rev-parse', ...paths, '--verify', '-q', 'HEAD'], {
    accepts: (code) => code === 1 || code === notARepository,
  });
  const [prefix = '', directory, index, objects, head] = String(output).split('\n');
  if (code === notARepository || !directory || !index || !objects) return null;
  const system = pathRulesOf(folder.cwd);
  return {
    head: head || null,
    prefix,
    directory: system.resolve(folder.cwd, directory),
    index: system.resolve(folder.cwd, index),
    objects: system.resolve(folder.cwd, objects),
  };
}

/** Returns the paths that match an ignore rule, even if tracked. `env` can select another git directory. */
export async function ignoredAmong(
  folder: HostFolder,
  paths: readonly string[],
  env?: GitOptions['env'],
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const result = await git(folder, ['check-ignore', '--no-index', '--stdin', '-z'], {
    // The `./` keeps git from reading a leading colon as pathspec magic.
    input: asFields(paths.map((path) => `./${path}`)),
    env,
    accepts: (code) => code === 1,
  });
  return new Set(fieldsOf(result).map((path) => path.slice('./'.length)));
}

/** Returns an empty list for a repository that git refuses to read. */
export async function trackedFiles(
  folder: HostFolder,
  which: 'all' | 'ignored',
): Promise<string[]> {
  const filter = which === 'ignored' ? ['--ignored', '--exclude-standard'] : [];
  const accepts = (code: number): boolean => code === notARepository;
  return fieldsOf(await git(folder, ['ls-files', '--cached', '-z', ...filter], { accepts }));
}
