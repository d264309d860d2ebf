// Removes a worktree's folder. Archiving or deleting a worktree's last session uses this file, and so do the
// requests in `worktree-actions.ts`.
//
// Invariant: removal never loses work. The files, HEAD and the index are stored first, and a path that
// cannot be stored or recreated is deleted only if the user has agreed. The folder is renamed in one atomic
// step before it is deleted, so a crash leaves either the whole worktree or a complete archive.
//
// A failure before the rename leaves the worktree in place, and is returned as the question's `obstacle`. A
// renamed folder that cannot be deleted stays on record, and housekeeping tries again.
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Refused } from '#contract/reply';
import type { Occupant, RemovalQuestion } from '#contract/worktree';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import type { OpenStore } from '../../checkpoints/store/open-store';
import type { EarlyStart } from '../../controller/early-start';
import type { Terminals } from '../../terminals/terminals';
import type { UndoParts } from '../../undo/undo-parts';
import { deleteBranchIfMerged, finishRemoval, removeLeftovers } from './finish-removal';
import { checkLink, ownGitDirectory } from '../repair';
import { removeHalfMade } from '../create/create-worktree';
import { sourceOf } from '../source-repository';
import { describeError } from '../../database/storage-failure';
import { readCheckout } from '../../git/branch';
import { git } from '../../git/git';
import { gitDirectoryOf, type SourceRepository } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import { sizeOf } from '../../hosts/walk';
import { viewOf, type Contents, type WorktreeLocation } from '../../sessions/worktree-records';
import { storeGitState, type GitState } from './git-state';
import { uncoveredIn } from './uncovered-files';
import { occupantsOf, terminalsIn } from './running-processes';
import { UnsavedCheck } from './unsaved-check';
import type { WorktreeParts } from '../worktree-parts';

export interface RemovalParts
  extends
    WorktreeParts,
    Pick<
      UndoParts,
      'catalog' | 'locks' | 'controllers' | 'dispatcher' | 'checkpointer' | 'folderLocks'
    > {
  readonly earlyStart: EarlyStart;
  readonly terminals: Terminals;
  readonly stopChecks: (folderId: string) => Promise<void>;
  readonly forgetPreview: (folderId: string) => Promise<void>;
}

export class Removal {
  readonly #agreed: ReadonlySet<string>;

  constructor(
    private readonly parts: RemovalParts,
    private readonly id: string,
    /** The paths that the user agreed to lose, and the ids of the processes that the user was shown. */
    agreed: readonly string[] = [],
  ) {
    this.#agreed = new Set(agreed);
  }

  /** Returns what to ask before the last active session is archived or deleted. It changes nothing. */
  async askBeforeShelving(isLastDeleted: boolean): Promise<RemovalQuestion | null> {
    const { state, site } = this.parts.worktrees.get(this.id);
    if (!site) return null;
    // If the check fails for a folder on disk, the removal will fail too, so nothing is lost. If it fails for
    // an archive, the archive may be the only copy of its files, so the user is asked about all of it.
    const unsaved = isLastDeleted
      ? await new UnsavedCheck(this.parts, this.id)
          .inAnyState()
          .catch(() => (state === 'present' ? [] : [site.root]))
      : [];
    const occupants = await this.#occupants();
    const isAgreed = this.#hasAgreed([...unsaved, ...occupants.map(({ id }) => id)]);
    return isAgreed ? null : this.#question({ unsaved, occupants, holdsSession: true });
  }

  /**
   * Removes the worktree, or returns a question for the user. Returns null if the worktree is gone, or if
   * `isWanted` returns false. `isWanted` is called once the sessions are locked, so that no turn can start.
   */
  run(isWanted: () => boolean): Promise<RemovalQuestion | null> {
    const { catalog, locks, controllers, dispatcher, worktrees, terminals } = this.parts;
    const sessionIds = catalog.sharing(this.id).map(({ id }) => id);
    const work = async (): Promise<RemovalQuestion | null> => {
      if (!isWanted()) return null;
      const occupants = await this.#occupants();
      if (!this.#hasAgreed(occupants.map(({ id }) => id))) return this.#question({ occupants });
      for (const id of sessionIds) dispatcher.holdQueue(id);
      await Promise.all(sessionIds.map((id) => controllers.close(id)));
      await Promise.all([terminals.closeIn(this.id), this.parts.stopChecks(this.id)]);
      const question = await worktrees.locks
        .hold(this.id, async () => (await this.#archive()) ?? this.#removeLeftovers())
        .catch((error: unknown) => this.#question({ obstacle: describeError(error) }));
      if (!question) await this.parts.forgetPreview(this.id);
      return question;
    };
    return sessionIds.reduceRight((inner, id) => () => locks.hold(id, inner), work)();
  }

  /** An error here means that the host is unreachable, which the removal itself then reports. */
  async #occupants(): Promise<Occupant[]> {
    const { worktrees, workspaces, controllers, catalog, terminals } = this.parts;
    const sessionIds = catalog.sharing(this.id).map(({ id }) => id);
    const { state, site, workspaceId } = worktrees.get(this.id);
    const host = workspaces.folderOf(workspaceId)?.host;
    if (state !== 'present' || !site || host?.id !== site.hostId) return [];
    const root = { host, cwd: site.root };
    const others = await occupantsOf(controllers, sessionIds, root).catch(() => []);
    return [...(await terminalsIn(terminals, this.id)), ...others];
  }

  async #removeLeftovers(): Promise<RemovalQuestion | null> {
    const obstacle = await removeLeftovers(this.parts, this.id);
    return obstacle ? this.#question({ obstacle }) : null;
  }

  async #archive(): Promise<RemovalQuestion | null> {
    const { parts, id } = this;
    assert(parts.worktrees.locks.isHeld(id), 'Removing a worktree needs its lock.');
    const { worktrees, workspaces, earlyStart, ledger, checkpointer, folderLocks } = parts;
    const worktree = await finishRemoval(parts, worktrees.get(id));
    const { state, site } = worktree;
    if (!site || (state === 'absent' && !worktree.isNew)) return null;
    const source = await sourceOf(workspaces, worktree);
    const root = { host: source.top.host, cwd: site.root };
    await earlyStart.leave(root);
    await ledger.clean(root.host);

    if (state !== 'present') {
      if (state === 'making') await removeHalfMade(source, site);
      await deleteBranchIfMerged(source, worktrees.update(id, { state: 'absent' }));
      return null;
    }
    checkpointer.recover(root.host, root);
    return folderLocks.alone(root, async () => {
      checkpointer.checkNoUnfinishedUndo(root);
      if (await root.host.disk.kindOf(root.cwd)) return this.#storeAndRemove(source, root, site);
      const check = new UnsavedCheck(parts, id);
      const unsaved = this.#isOrphan ? await check.inAnyState() : [];
      if (!this.#hasAgreed(unsaved)) return this.#question({ unsaved });
      const files = await check.lastCheckpoint(root.host);
      await this.#leave(await storeGitState(parts.stores, source, worktree), { files });
      return null;
    });
  }

  async #storeAndRemove(
    source: SourceRepository,
    root: HostFolder,
    site: WorktreeLocation,
  ): Promise<RemovalQuestion | null> {
    const { stores, worktrees } = this.parts;
    await this.#checkRemovable(source, root);
    const kept = worktrees.kept(this.id);
    const storeId = stores.idFor(worktrees.get(this.id).workspaceId, root.host);
    const checkpoint = await stores.use(storeId, root.host, (store) => {
      stores.noteUsed(storeId);
      return captureAndVerify(store, root);
    });
    const { unstored, disposable, submodules } = await uncoveredIn(root, checkpoint, site, kept);

    const files = { storeId, checkpoint, isWhole: true };
    const check = new UnsavedCheck(this.parts, this.id);
    const unsaved = this.#isOrphan ? await check.inFolder(source, root, files, submodules) : [];
    if (!this.#hasAgreed([...unsaved, ...unstored])) {
      const doomed = this.#hasAgreed(unsaved) ? [] : unsaved;
      const sized = [];
      for (const path of unstored) sized.push({ path, bytes: await sizeOf(root, path) });
      return this.#question({ unsaved: doomed, unstored: sized });
    }

    const state = await storeGitState(stores, source, worktrees.get(this.id));
    // The user's editor or terminal may have written to the folder meanwhile, so capture it again and
    // compare.
    const { checkpoint: last } = await stores.use(storeId, root.host, (store) =>
      store.folder(root.cwd).capture('whole'),
    );
    if (
      last.tree !== checkpoint.tree ||
      !isDeepStrictEqual(new Map(last.leftOut), new Map(checkpoint.leftOut))
    ) {
      throw new Refused(
        'conflict',
        'The worktree’s files are still being changed. Try again when the program that is writing them has finished.',
      );
    }
    await this.#leave(state, { files, submodules, omitted: [...disposable, ...unstored] }, root);
    return null;
  }

  async #checkRemovable(source: SourceRepository, root: HostFolder): Promise<void> {
    const worktree = this.parts.worktrees.get(this.id);
    await checkLink(this.parts, worktree, root);
    const { host } = root;
    const [own, named] = [await ownGitDirectory(source, worktree), await gitDirectoryOf(root)];
    if (!own || !named || (await host.disk.placeIn(own, named)) !== '') {
      throw new Refused(
        'conflict',
        `The folder ${root.cwd} is not the worktree that Holdfast made.`,
      );
    }
    if (await host.disk.kindOf(`${own}/locked`)) {
      throw new Refused('conflict', 'The worktree is locked. Unlock it with git worktree unlock.');
    }
    const checkout = await readCheckout(root);
    if (checkout?.isMidOperation) throw new Refused('conflict', checkout.state.obstacle ?? '');
  }

  /** Records the archive and removes the folder. `root` is missing if the folder is already gone. */
  async #leave(
    { branch, madeCommits = [], ...state }: GitState,
    stored: Omit<Contents, 'head'>,
    root?: HostFolder,
  ): Promise<void> {
    assert(!root || stored.files?.isWhole, 'A folder is removed only after all of it is stored.');
    const { parts, id } = this;
    const { worktrees } = parts;
    const { ownCommits = [] } = worktrees.kept(id);
    const trash = root && `${root.cwd}.removed-${randomUUID().slice(0, 6)}`;
    const leaving = worktrees.update(
      id,
      { state: 'leaving', branch, trash },
      {
        contents: { ...stored, ...state },
        ownCommits: [...new Set([...ownCommits, ...madeCommits])],
      },
    );
    try {
      if (trash) await root.host.disk.rename(root.cwd, trash);
    } finally {
      await finishRemoval(parts, leaving);
    }
  }

  /** True if all of the worktree's sessions are deleted, so that nothing would ever restore the archive. */
  get #isOrphan(): boolean {
    return this.parts.catalog.sharing(this.id).every(({ shelf }) => shelf === 'deleted');
  }

  #hasAgreed(paths: readonly string[]): boolean {
    return paths.every((path) => this.#agreed.has(path));
  }

  #question(found: Partial<RemovalQuestion>): RemovalQuestion {
    const worktree = viewOf(this.parts.worktrees.get(this.id));
    return {
      folderId: this.id,
      worktree,
      holdsSession: false,
      obstacle: null,
      unsaved: [],
      unstored: [],
      occupants: [],
      ...found,
    };
  }
}

/** Takes a checkpoint, and verifies the stored copy of every file that is not also in HEAD. */
async function captureAndVerify(store: OpenStore, root: HostFolder): Promise<Checkpoint> {
  const { checkpoint } = await store.folder(root.cwd).capture('whole');
  const committed = String((await git(root, ['ls-tree', '-r', 'HEAD'])).output);
  const inGit = new Set(committed.match(/(?<= )\w+(?=\t)/g));
  const ids = (await store.objects.files(checkpoint)).values().map(({ id }) => id);
  await store.objects.check([...new Set(ids).difference(inGit)]);
  return checkpoint;
}
