import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Refused } from '#contract/reply';
import type { RemovalQuestion } from '#contract/worktree';
import { emptyTree, type Checkpoint } from '../../checkpoints/checkpoint';
import type { FolderLocks } from '../../checkpoints/folder-locks';
import type { OpenStore } from '../../checkpoints/store/open-store';
import type { Checkpointer } from '../../undo/tracking/checkpointer';
import type { Controllers } from '../../controller/controllers';
import type { EarlyStart } from '../../controller/early-start';
import { deleteSpentBranch, finishLeaving } from '../../controller/worktrees/leaving';
import { checkLink, ownGitDirectory } from '../../controller/worktrees/link';
import { removeHalfMade, type MakingParts } from '../../controller/worktrees/making';
import { sourceOf } from '../../controller/worktrees/source';
import { describeError } from '../../database/storage-failure';
import { readCheckout } from '../../git/branch';
import { git } from '../../git/git';
import { gitDirectoryOf, type Source } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import { sizeOf } from '../../hosts/walk';
import type { Dispatcher } from '../../operations/dispatcher';
import type { Catalog } from '../../sessions/catalog';
import type { SessionLocks } from '../../sessions/session-locks';
import { viewOf, type Contents, type Site } from '../../sessions/worktrees';
import { storeGitState, type GitState } from './git-state';
import { unappliedIn, uncoveredIn, unsavedWork, type Origins } from './losses';

export interface RemovalParts extends MakingParts {
  readonly catalog: Catalog;
  readonly locks: SessionLocks;
  readonly controllers: Controllers;
  readonly dispatcher: Dispatcher;
  readonly earlyStart: EarlyStart;
  readonly checkpointer: Checkpointer;
  readonly folderLocks: FolderLocks;
}

/** Puts a worktree away: all of it is stored, and only then is its folder removed. */
export class Removal {
  readonly #agreed: ReadonlySet<string>;

  constructor(
    private readonly parts: RemovalParts,
    private readonly id: string,
    /** The paths that the user has agreed to lose. */
    agreed: readonly string[] = [],
  ) {
    this.#agreed = new Set(agreed);
  }

  /** What to ask before its last session is deleted. It stops and changes nothing. */
  async askBeforeDeleting(): Promise<RemovalQuestion | null> {
    const { worktrees, workspaces, stores } = this.parts;
    const { state, site, workspaceId } = worktrees.get(this.id);
    const kept = worktrees.kept(this.id);
    const host = workspaces.folderOf(workspaceId)?.host;
    // If it cannot be looked at, it cannot be removed either, and so nothing is lost.
    const unsaved =
      state === 'present' && site && host?.id === site.hostId
        ? await unsavedWork(stores, { host, cwd: site.root }, site, this.#origins).catch(() => [])
        : (kept.contents?.unsaved ?? []);
    return this.#hasAgreed(unsaved) ? null : this.#question({ unsaved, holdsDelete: true });
  }

  /** Null if it is gone or was not wanted gone. `isWanted` is asked when no turn can start there any more. */
  run(isWanted: () => boolean): Promise<RemovalQuestion | null> {
    const { catalog, locks, controllers, dispatcher, worktrees } = this.parts;
    const sessionIds = catalog.sharing(this.id).map(({ id }) => id);
    const work = async (): Promise<RemovalQuestion | null> => {
      if (!isWanted()) return null;
      for (const id of sessionIds) dispatcher.holdQueue(id);
      await Promise.all(sessionIds.map((id) => controllers.close(id)));
      return worktrees.locks
        .hold(this.id, () => this.#putAway())
        .catch((error: unknown) => this.#question({ obstacle: describeError(error) }));
    };
    return sessionIds.reduceRight((inner, id) => () => locks.hold(id, inner), work)();
  }

  async #putAway(): Promise<RemovalQuestion | null> {
    const { parts, id } = this;
    const { worktrees, workspaces, earlyStart, ledger, checkpointer, folderLocks } = parts;
    const worktree = await finishLeaving(parts, worktrees.get(id));
    const { state, site } = worktree;
    if (!site || (state === 'absent' && !worktree.isNew)) return null;
    const source = await sourceOf(workspaces, worktree);
    const root = { host: source.top.host, cwd: site.root };
    await earlyStart.leave(root);
    await ledger.clean(root.host);

    if (state !== 'present') {
      if (state === 'making') await removeHalfMade(source, site);
      await deleteSpentBranch(source, worktrees.update(id, { state: 'absent' }));
      return null;
    }
    checkpointer.recover(root.host, root);
    return folderLocks.alone(root, async () => {
      checkpointer.checkNoUnfinishedUndo(root);
      if (await root.host.kindOf(root.cwd)) return this.#storeAndRemove(source, root, site);
      const files = await this.#lastCheckpoint(root);
      const unsaved = await unappliedIn(parts.stores, root, this.#origins, files);
      if (this.#wouldLose(unsaved)) return this.#question({ unsaved });
      await this.#leave(await storeGitState(parts.stores, source, worktree), { files, unsaved });
      return null;
    });
  }

  async #storeAndRemove(
    source: Source,
    root: HostFolder,
    site: Site,
  ): Promise<RemovalQuestion | null> {
    const { stores, worktrees } = this.parts;
    await this.#checkRemovable(source, root);
    const kept = worktrees.kept(this.id);
    const unsaved = await unsavedWork(stores, root, site, this.#origins);
    const storeId = stores.idFor(worktrees.get(this.id).workspaceId, root.host);
    const checkpoint = await stores.use(storeId, root.host, (store) => {
      stores.noteUsed(storeId);
      return captureSoundly(store, root);
    });
    const { unstored, disposable, submodules } = await uncoveredIn(root, checkpoint, site, kept);

    const doomed = this.#wouldLose(unsaved) ? unsaved : [];
    if (doomed.length > 0 || !this.#hasAgreed(unstored)) {
      const sized = [];
      for (const path of unstored) sized.push({ path, bytes: await sizeOf(root, path) });
      return this.#question({ unsaved: doomed, unstored: sized });
    }

    const state = await storeGitState(stores, source, worktrees.get(this.id));
    // The user's own editor and terminal have not been ended.
    const { checkpoint: last } = await stores.use(storeId, root.host, (store) =>
      store.folder(root.cwd).capture('whole'),
    );
    if (
      last.tree !== checkpoint.tree ||
      !isDeepStrictEqual(new Map(last.leftOut), new Map(checkpoint.leftOut))
    ) {
      throw new Refused(
        'conflict',
        'Its files are still being changed. Try again once that has ended.',
      );
    }
    const files = { storeId, checkpoint, isWhole: true };
    await this.#leave(
      state,
      { files, unsaved, submodules, omitted: [...disposable, ...unstored] },
      root,
    );
    return null;
  }

  async #checkRemovable(source: Source, root: HostFolder): Promise<void> {
    const worktree = this.parts.worktrees.get(this.id);
    await checkLink(this.parts, worktree, root);
    const { host } = root;
    const [own, named] = [await ownGitDirectory(source, worktree), await gitDirectoryOf(root)];
    if (!own || !named || (await host.placeIn(own, named)) !== '') {
      throw new Refused(
        'conflict',
        `What is at ${root.cwd} is not the worktree that Holdfast made.`,
      );
    }
    if (await host.kindOf(`${own}/locked`)) {
      throw new Refused('conflict', 'It is locked. Unlock it with git worktree unlock.');
    }
    const checkout = await readCheckout(root);
    if (checkout?.isMidway) throw new Refused('conflict', checkout.state.obstacle ?? '');
  }

  /** With no `root`, the folder has gone by other hands. */
  async #leave(
    { branch, ...state }: GitState,
    stored: Omit<Contents, 'head'>,
    root?: HostFolder,
  ): Promise<void> {
    const { parts, id } = this;
    const { worktrees } = parts;
    const trash = root && `${root.cwd}.removed-${randomUUID().slice(0, 6)}`;
    const leaving = worktrees.update(
      id,
      { state: 'leaving', branch, trash },
      { contents: { ...stored, ...state } },
    );
    try {
      if (trash) await root.host.rename(root.cwd, trash);
    } finally {
      await finishLeaving(parts, leaving);
    }
  }

  /** The checkpoint taken when the worktree's last turn ended, or else the one that it began with. */
  async #lastCheckpoint({ host }: HostFolder): Promise<Contents['files']> {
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

  get #origins(): Origins {
    const { worktrees, changeSets } = this.parts;
    return { start: worktrees.kept(this.id).start, carried: changeSets.carriedFrom(this.id) };
  }

  /** With no session left, nothing would bring the worktree back. */
  #wouldLose(unsaved: readonly string[]): boolean {
    const isOrphan = this.parts.catalog.sharing(this.id).every(({ shelf }) => shelf === 'deleted');
    return isOrphan && !this.#hasAgreed(unsaved);
  }

  #hasAgreed(paths: readonly string[]): boolean {
    return paths.every((path) => this.#agreed.has(path));
  }

  #question(found: Partial<RemovalQuestion>): RemovalQuestion {
    const worktree = viewOf(this.parts.worktrees.get(this.id));
    return { worktree, holdsDelete: false, obstacle: null, unsaved: [], unstored: [], ...found };
  }
}

/** A checkpoint of which each content that git does not have too has been read back. */
async function captureSoundly(store: OpenStore, root: HostFolder): Promise<Checkpoint> {
  const { checkpoint } = await store.folder(root.cwd).capture('whole');
  const committed = String((await git(root, ['ls-tree', '-r', 'HEAD'])).output);
  const inGit = new Set(committed.match(/(?<= )\w+(?=\t)/g));
  const ids = (await store.objects.files(checkpoint)).values().map(({ id }) => id);
  await store.objects.check([...new Set(ids).difference(inGit)]);
  return checkpoint;
}
