// Copies files that are not in any commit, such as `.env`, from the project's folder into a worktree.
import { ancestorsOf, childOf, nameOf, outermostFirst } from '../../base/relative-paths';
import { fieldsOf, git } from '../../git/git';
import { ignoredAmong } from '../../git/repository';
import type { SourceRepository } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';

const includeFile = '.worktreeinclude';

/** Lists the ignored files that `.worktreeinclude` matches, or by default `.env*` outside ignored folders. */
export async function includedFiles({ top, subfolder }: SourceRepository): Promise<string[]> {
  const list = async (...flags: string[]): Promise<string[]> =>
    fieldsOf(await git(top, ['ls-files', '--others', '--ignored', '-z', ...flags]));
  const rules = await top.host.disk.inspect(top.cwd, [
    includeFile,
    childOf(subfolder, includeFile),
  ]);
  if (rules.size > 0) {
    return [...(await ignoredAmong(top, await list(`--exclude-per-directory=${includeFile}`)))];
  }
  const ignored = await list('--exclude-standard', '--directory');
  return ignored.filter(isEnvFile);
}

export function isEnvFile(path: string): boolean {
  return nameOf(path).startsWith('.env');
}

/** Copies files and symlinks to another folder on the host. A path missing here is deleted there. */
export async function mirror(
  { host: { disk }, cwd }: HostFolder,
  paths: readonly string[],
  other: string,
): Promise<void> {
  const folders = outermostFirst(new Set(paths.flatMap(ancestorsOf)));
  const here = await disk.inspect(cwd, [...paths, ...folders]);
  const isFileIn = (found: typeof here, path: string): boolean =>
    ['file', 'link'].includes(found.get(path)?.kind ?? '') && hasWayIn(found, path);
  const hasWayIn = (found: typeof here, path: string): boolean =>
    ancestorsOf(path).every((one) => (found.get(one)?.kind ?? 'folder') === 'folder');

  const there = await disk.inspect(other, [...paths, ...folders]);
  for (const path of paths) {
    if (isFileIn(here, path) || !isFileIn(there, path)) continue;
    await disk.put(other, path, null);
    there.delete(path);
  }
  for (const folder of folders.toReversed()) {
    if (here.get(folder)?.kind !== 'folder') await disk.removeFolder(other, folder);
  }
  const files = paths.filter((path) => isFileIn(here, path) && hasWayIn(there, path));
  await disk.copyInto(cwd, files, other);
}
