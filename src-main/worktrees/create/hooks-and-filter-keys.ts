// Copies the git-crypt keys and ignored hooks that a checkout needs, but that `git worktree add` leaves out.
import { isWindowsPath, placeOf } from '../../base/path-rules';
import { hooksFolderOf } from '../../git/hooks';
import { ignoredAmong } from '../../git/repository';
import { gitDirectoryOf, type SourceRepository } from '../../git/worktrees';
import { linkMode } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';
import { walk } from '../../hosts/walk';

const keysFolder = 'git-crypt';

/** git-crypt looks for its keys in the worktree's own git directory. Call this before the checkout. */
export async function shareFilterKeys(
  { common }: SourceRepository,
  root: HostFolder,
): Promise<void> {
  const { host } = root;
  const directory =
    (await host.disk.kindOf(`${common}/${keysFolder}`)) && (await gitDirectoryOf(root));
  if (!directory) return;
  // With a symlink, `git-crypt lock` removes the worktree's keys too. Windows gets a copy, because most
  // Windows users may not create symlinks.
  if (!isWindowsPath(common)) {
    const link = { bytes: Buffer.from(`../../${keysFolder}`), mode: linkMode };
    return host.disk.put(directory, keysFolder, link);
  }
  await host.disk.copyInto(common, await filesIn({ host, cwd: common }, keysFolder), directory);
}

/** Lists the project's git-ignored hooks, such as husky's, that the worktree lacks. */
export async function missingHooks({ top }: SourceRepository, root: HostFolder): Promise<string[]> {
  const hooks = await hooksFolderOf(top);
  const place = hooks && placeOf(hooks, top.cwd);
  if (!place || place.startsWith('.git/')) return [];
  const ignored = [...(await ignoredAmong(top, await filesIn(top, place)))];
  const present = await root.host.disk.inspect(root.cwd, ignored);
  return ignored.filter((path) => !present.has(path));
}

async function filesIn(folder: HostFolder, path: string): Promise<string[]> {
  const found = await Array.fromAsync(walk(folder, [path]));
  return found.flatMap(([file, { kind }]) => (kind === 'folder' ? [] : file));
}
