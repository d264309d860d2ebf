import { emptyTree } from '../../checkpoints/checkpoint';
import { childOf } from '../../base/relative-paths';
import { lastKnownHead } from '../create/branches';
import { usableContents } from '../create/restore-contents';
import { sourceOf } from '../source-repository';
import { changesBetween, stagedChanges, type RawChange } from '../../git/diff-output';
import { folderAt } from '../../git/snapshot';
import { resolved, type SourceRepository } from '../../git/worktrees';
import type { Host, HostFolder } from '../../hosts/host';
import type { Catalog } from '../../sessions/catalog';
import { keepingRef, type Contents } from '../../sessions/worktree-records';
import { cleanSubmodulesIn } from './uncovered-files';
import { unsavedWork } from './unsaved-work';
import type { WorktreeParts } from '../worktree-parts';

type Files = NonNullable<Contents['files']>;

/** Lists a worktree's files that have no copy elsewhere, whether the worktree is on disk or only stored. */
export class UnsavedCheck {
  constructor(
    private readonly parts: WorktreeParts & { readonly catalog: Catalog },
    private readonly id: string,
  ) {}

  /** Works for a worktree that is on disk, is archived, or was deleted by hand. */
  async inAnyState(): Promise<string[]> {
    const { worktrees, workspaces, stores } = this.parts;
    const worktree = worktrees.get(this.id);
    const source = await sourceOf(workspaces, worktree);
    const { top } = source;
    const root = { host: top.host, cwd: worktree.site?.root ?? '' };

    if (worktree.state !== 'present') {
      const { contents } = await usableContents(source, worktree, worktrees.kept(this.id));
      const index = await resolved(top, keepingRef(this.id));
      const staged = contents && index ? await changesBetween(top, contents.head, index) : [];
      return contents ? this.#compare(source, contents, staged) : [];
    }
    if (!(await root.host.disk.kindOf(root.cwd))) {
      const files = await this.lastCheckpoint(root.host);
      return this.#compare(source, { files, head: await lastKnownHead(source, worktree) }, []);
    }
    const storeId = stores.idFor(worktree.workspaceId, root.host);
    const { checkpoint } = await stores.use(storeId, root.host, (store) =>
      store.folder(root.cwd).capture('whole'),
    );
    const submodules = await cleanSubmodulesIn(root, checkpoint);
    return this.inFolder(source, root, { storeId, checkpoint, isWhole: true }, submodules);
  }

  /** `files` is a checkpoint that was just taken of the worktree's root. */
  async inFolder(
    source: SourceRepository,
    root: HostFolder,
    files: Files,
    submodules: readonly string[],
  ): Promise<string[]> {
    const { head } = files.checkpoint;
    if (!head) throw new Error('The worktree’s branch has no commit yet.');
    return this.#compare(source, { files, head, submodules }, await stagedChanges(root));
  }

  /** The checkpoint taken when the worktree's last turn ended, or else the one that it began with. */
  async lastCheckpoint(host: Host): Promise<Contents['files']> {
    const { stores, changeSets, worktrees, catalog } = this.parts;
    const storeId = stores.idFor(worktrees.get(this.id).workspaceId, host);
    const sessionIds = new Set<string | null>(catalog.sharing(this.id).map(({ id }) => id));
    const { last } =
      changeSets
        .inStore(storeId)
        .findLast(
          ({ sessionId, last }) => sessionIds.has(sessionId) && last && last.tree !== emptyTree,
        ) ?? {};
    const { start } = worktrees.kept(this.id);
    if (!last) return start && { ...start, isWhole: false };
    const checkpoint = await stores.use(storeId, host, (store) => store.load(last));
    return { storeId, checkpoint, isWhole: false };
  }

  async #compare(
    { top, subfolder }: SourceRepository,
    { files, head, submodules = [] }: Contents,
    staged: readonly RawChange[],
  ): Promise<string[]> {
    if (!files) return [];
    const { stores, changeSets } = this.parts;
    const { storeId, checkpoint, isWhole } = files;
    const carried = changeSets
      .carriedFrom(this.id)
      .map((fileChange) =>
        isWhole ? { ...fileChange, path: childOf(subfolder, fileChange.path) } : fileChange,
      );
    const project = isWhole ? top : folderAt(top, subfolder);
    return stores.use(storeId, top.host, (store) =>
      unsavedWork(store, project, { checkpoint, head, staged, submodules, carried }),
    );
  }
}
