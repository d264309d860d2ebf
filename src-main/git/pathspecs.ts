import { ancestorsOf, withAncestors } from '../base/relative-paths';
import type { HostFolder } from '../hosts/host';
import { asFields, fieldsOf, git } from './git';
import { resolved } from './worktrees';

/** Up to this many paths, listing the repository's files would take longer than it saves. */
const namedOneByOne = 1000;

/** The flags that make a git command read its pathspecs from stdin, so that any number of them fits. */
export const pathspecsFromStdin = ['--pathspec-from-file=-', '--pathspec-file-nul'];

export function literalPathspecs(paths: Iterable<string>): string {
  return asFields([...paths].map((path) => `:(literal)${path}`));
}

/**
 * Git compares every file with every pathspec, which takes seconds for 20,000 paths. So a folder is named in
 * place of its files if all of them are among `paths`. Ignored files are not considered, and the result is
 * only right until a file is added, so use it at once.
 */
export async function compactPathspecs(
  folder: HostFolder,
  paths: readonly string[],
): Promise<string> {
  if (paths.length <= namedOneByOne) return literalPathspecs(paths);
  // A file whose deletion is staged is only in HEAD, and a folder's pathspec would match it too.
  const inHead = (await resolved(folder, 'HEAD')) ? ['--with-tree=HEAD'] : [];
  const flags = ['-z', '--cached', '--others', '--exclude-standard', ...inHead];
  const chosen = new Set(paths);
  const others = fieldsOf(await git(folder, ['ls-files', ...flags])).filter(
    (path) => !chosen.has(path),
  );
  const withOthers = new Set(others.flatMap(withAncestors));
  return literalPathspecs(
    new Set(paths.map((path) => ancestorsOf(path).find((one) => !withOthers.has(one)) ?? path)),
  );
}
