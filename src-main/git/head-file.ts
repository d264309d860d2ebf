import { pathRulesOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';

const smallFileBytes = 4096;

/** Reads the current branch from the HEAD file. A detached HEAD gives a short commit id. */
export async function branchWithoutGit({ host, cwd }: HostFolder): Promise<string | null> {
  const paths = pathRulesOf(cwd);
  const read = async (file: string): Promise<string> =>
    String((await host.disk.readFile(file, smallFileBytes)) ?? '').trim();

  for (let folder = cwd; ; folder = paths.dirname(folder)) {
    const own = paths.join(folder, '.git');
    const kind = await host.disk.kindOf(own);
    if (kind) {
      // In a worktree or a submodule, `.git` is a file that holds the path of the real git directory.
      const named = kind === 'file' ? (await read(own)).replace(/^gitdir: /, '') : own;
      const head = await read(paths.resolve(folder, named, 'HEAD'));
      // With reftable, the HEAD file holds the placeholder `refs/heads/.invalid`, which is not a branch.
      return /^ref: refs\/heads\/([^.].*)|^([\da-f]{7})/.exec(head)?.slice(1).find(Boolean) ?? null;
    }
    if (folder === paths.dirname(folder)) return null;
  }
}
