// Finds the user's files that an Update or a Merge would overwrite.
import { listed } from '#contract/amounts';
import { Refused } from '#contract/reply';
import { ancestorsOf, withAncestors } from '../base/relative-paths';
import { fieldsOf, git } from '../git/git';
import { uncommittedPaths } from '../git/working-changes';
import type { HostFolder } from '../hosts/host';

/**
 * Refuses if one of `paths` has uncommitted changes. Returns the ignored files among them. Git's own check
 * comes too late for a rebase, and `--no-overwrite-ignore` holds only for a fast-forward (seen in git 2.39).
 */
export async function checkOverwrites(
  top: HostFolder,
  paths: readonly string[],
  where: string,
): Promise<string[]> {
  const wanted = new Set(paths);
  const wantedFolders = new Set(paths.flatMap(ancestorsOf));
  const clashes = (await uncommittedPaths(top)).filter(
    (path) => wantedFolders.has(path) || withAncestors(path).some((one) => wanted.has(one)),
  );
  if (clashes.length > 0) {
    throw new Refused(
      'conflict',
      `Uncommitted work in ${where} would be overwritten: ${listed(clashes)}. Commit it first.`,
    );
  }
  const tracked = new Set(fieldsOf(await git(top, ['ls-files', '-z'])));
  const trackedFolders = new Set([...tracked].flatMap(ancestorsOf));
  const untracked = [...new Set(paths.flatMap(withAncestors))].filter((path) => !tracked.has(path));
  const found = [...(await top.host.disk.inspect(top.cwd, untracked))];
  return found.flatMap(([path, { kind }]) =>
    kind !== 'folder' || (wanted.has(path) && !trackedFolders.has(path)) ? path : [],
  );
}
