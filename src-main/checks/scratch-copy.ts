// A throwaway checkout in which a session's earlier files are restored and checked.
import { randomUUID } from 'node:crypto';
import type { SavedCheckpoint } from '../checkpoints/checkpoint';
import { git, longDeadlineMs } from '../git/git';
import { readSource } from '../git/worktrees';
import type { HostFolder } from '../hosts/host';
import { restoreContents } from '../worktrees/create/restore-contents';
import { worktreesFolder } from '../worktrees/source-repository';
import type { CheckParts, CheckTarget } from './check-parts';

const inUse = new Set<string>();

/**
 * The copy is a clone that borrows the repository's objects. Unlike a linked worktree it needs no entry in
 * the repository, so the session's folder is never written to, and a crash leaves nothing there.
 */
export class ScratchCopy {
  private constructor(
    private readonly parts: CheckParts,
    private readonly storeId: string,
    private readonly root: HostFolder,
    readonly folder: HostFolder,
    private readonly isRepository: boolean,
  ) {}

  static async use<Value>(
    parts: CheckParts,
    { folder, storeId }: CheckTarget,
    work: (copy: ScratchCopy) => Promise<Value>,
  ): Promise<Value> {
    const { host, env } = folder;
    const parent = `${await worktreesFolder(host)}/.scratch`;
    const name = `${storeId}-${randomUUID()}`;
    const root = { host, cwd: `${parent}/${name}` };
    inUse.add(name);
    try {
      await host.disk.makeTree(root.cwd);
      // Delete what a crash left behind. A copy from another store may be in use by another Holdfast.
      for (const left of await host.disk.list(parent, [''])) {
        if (left.startsWith(storeId) && !inUse.has(left)) {
          await host.disk.removeTree(`${parent}/${left}`);
        }
      }
      const source = await readSource(folder);
      const cloning = { env: { GIT_ALLOW_PROTOCOL: 'file' }, deadlineMs: longDeadlineMs };
      if (source) {
        await git(
          root,
          ['clone', '--quiet', '--shared', '--no-checkout', '--', source.common, '.'],
          cloning,
        );
      }
      const cwd = source?.subfolder ? `${root.cwd}/${source.subfolder}` : root.cwd;
      return await work(new ScratchCopy(parts, storeId, root, { host, cwd, env }, source !== null));
    } finally {
      await host.disk.removeTree(root.cwd);
      inUse.delete(name);
    }
  }

  async restore(saved: SavedCheckpoint): Promise<void> {
    const { stores } = this.parts;
    const { root, folder, storeId } = this;
    const { head } = saved;
    // The commit supplies what checkpoints leave out: large files, and the rest of the repository.
    if (this.isRepository && head) {
      await git(root, ['checkout', '--quiet', '--force', '--detach', head], {
        accepts: () => true,
        deadlineMs: longDeadlineMs,
      });
    }
    await root.host.disk.makeTree(folder.cwd);
    const checkpoint = await stores.use(storeId, root.host, (store) => store.load(saved));
    await restoreContents(stores, root, folder.cwd, {
      head: head ?? '',
      files: { storeId, checkpoint, isWhole: false },
    });
  }
}
