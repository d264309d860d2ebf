import { ancestorsOf } from '../../base/relative-paths';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import { differenceOf } from '../../checkpoints/difference';
import { FolderWriter } from '../../checkpoints/folder-writer';
import { gitDirectoryOf, resolved, type SourceRepository } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import {
  keepingRef,
  type Contents,
  type StoredWork,
  type Worktree,
} from '../../sessions/worktree-records';
import { lastKnownHead } from './branches';

/**
 * Returns what to restore into a worktree. If the repository was cloned again, it may lack the worktree's
 * commits and staged files. The contents then fall back to a commit that exists, with a note for the user.
 */
export async function usableContents(
  source: SourceRepository,
  worktree: Worktree,
  { contents }: StoredWork,
): Promise<{ contents?: Contents; note?: string }> {
  if (!contents || (await resolved(source.top, keepingRef(worktree.id)))) return { contents };
  const head = await resolved(source.top, `${contents.head}^{commit}`);
  if (head && !contents.index) return { contents };
  return {
    contents: {
      ...contents,
      head: head ?? (await lastKnownHead(source, worktree)),
      index: undefined,
    },
    note: `The repository no longer has this worktree’s ${head ? 'staged files' : 'last commits'}. Its files are back as they were, and show as uncommitted.`,
  };
}

/** Restores the stored files and index into a fresh checkout. `cwd` is the folder that sessions work in. */
export async function restoreContents(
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
      const capture = async (): Promise<Checkpoint> =>
        (await store.folder(folder).capture('whole')).checkpoint;
      let fresh = await capture();
      // `FolderWriter` never replaces a file that is too large to store. If the archive has a smaller version
      // of such a committed file, or none, delete the file first.
      const stillLeftOut = new Map(files.checkpoint.leftOut);
      const replaced = fresh.leftOut.filter(
        ([path, { reason }]) => reason === 'large' && !stillLeftOut.has(path),
      );
      for (const [path] of replaced) await host.disk.put(folder, path, null);
      if (replaced.length > 0) fresh = await capture();

      const difference = await differenceOf(store.objects, fresh, files.checkpoint);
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
