import { ancestorsOf } from '../../base/relative-paths';
import type { CheckpointStores } from '../../checkpoints/checkpoint-stores';
import { FolderWriter } from '../../checkpoints/folder-writer';
import { gitDirectoryOf } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import type { Contents } from '../../sessions/worktrees';

/** Turns a worktree that has just been checked out into what was stored. `cwd` is where its sessions work. */
export async function fill(
  stores: CheckpointStores,
  root: HostFolder,
  cwd: string,
  { files, index, submodules = [] }: Contents,
): Promise<void> {
  const { host } = root;
  if (files) {
    const folder = files.isWhole ? root.cwd : cwd;
    const isWanted = ({ path }: { path: string }): boolean =>
      !ancestorsOf(path).some((one) => submodules.includes(one));

    await stores.use(files.storeId, host, async (store) => {
      stores.noteUsed(store.id);
      const difference = await store.difference(await store.capture(folder), files.checkpoint);
      const folders = difference.folders.filter(isWanted);
      const writer = new FolderWriter(store.objects, folder, stores.limits.fileBytes);
      const [failed] = await writer.write({
        steps: difference.files
          .filter(isWanted)
          .map(({ path, before, after }) => ({ path, was: before, becomes: after })),
        foldersToMake: folders.filter(({ isMade }) => isMade),
        foldersToRemove: folders.filter(({ isMade }) => !isMade),
      });
      if (failed) throw new Error(`${failed.path} could not be written. ${failed.reason}`);
    });
  }

  const directory = await gitDirectoryOf(root);
  if (!index || !directory) return;
  await stores.use(index.storeId, host, async ({ objects }) => {
    for await (const batch of objects.contents([index.id])) {
      for (const bytes of batch.values()) {
        await host.disk.put(directory, 'index', { bytes, mode: 0o644 });
      }
    }
  });
}
