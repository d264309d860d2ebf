// What git itself leaves out of a new worktree, though the project's checkout needs it to work.
import { isWindowsPath, placeOf } from '../../base/path-rules';
import { hooksFolderOf } from '../../git/hooks';
import { ignoredAmong } from '../../git/repository';
import { gitDirectoryOf, type Source } from '../../git/worktrees';
import { linkMode } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';
import { walk } from '../../hosts/walk';

const keysFolder = 'git-crypt';

/** git-crypt looks for its keys in the worktree's own git directory. Call this before the checkout. */
export async function shareFilterKeys({ common }: Source, root: HostFolder): Promise<void> {
  const { host } = root;
  const directory =
    (await host.disk.kindOf(`${common}/${keysFolder}`)) && (await gitDirectoryOf(root));
  if (!directory) return;
  // With a link, `git-crypt lock` removes the worktree's keys too. Windows lets few users make links.
  if (!isWindowsPath(common)) {
    const link = { bytes: Buffer.from(`../../${keysFolder}`), mode: linkMode };
    return host.disk.put(directory, keysFolder, link);
  }
  await host.disk.copyInto(common, await filesIn({ host, cwd: common }, keysFolder), directory);
}

/** The project's hooks that git ignores, as husky's are, and that the worktree lacks. Paths are from the top. */
export async function missingHooks({ top }: Source, root: HostFolder): Promise<string[]> {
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
