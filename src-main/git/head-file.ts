import { pathRulesOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';

const smallFileBytes = 4096;

/** The folder's branch, from the repository's own files. A detached HEAD gives its commit's short id. */
export async function branchWithoutGit({ host, cwd }: HostFolder): Promise<string | null> {
  const paths = pathRulesOf(cwd);
  const read = async (file: string): Promise<string> =>
    String((await host.disk.readFile(file, smallFileBytes)) ?? '').trim();

  for (let folder = cwd; ; folder = paths.dirname(folder)) {
    const own = paths.join(folder, '.git');
    const kind = await host.disk.kindOf(own);
    if (kind) {
      // In a worktree or a submodule it is a file, which names the real one.
      const named = kind === 'file' ? (await read(own)).replace(/^gitdir: /, '') : own;
      const head = await read(paths.resolve(folder, named, 'HEAD'));
      // A repository that keeps its refs in a table has a name here that no branch can have.
      return /^ref: refs\/heads\/([^.].*)|^([\da-f]{7})/.exec(head)?.slice(1).find(Boolean) ?? null;
    }
    if (folder === paths.dirname(folder)) return null;
  }
}
