import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { projectSettings } from '#contract/settings';
import { branchPrefix } from '#contract/worktree';
import { nameOf, parentOf } from '../../base/relative-paths';
import type { StoredCheckpoint } from '../../checkpoints/checkpoint';
import { differenceOf } from '../../checkpoints/difference';
import { seed } from '../../checkpoints/capture/seed-index';
import { describeError } from '../../database/storage-failure';
import { git, longDeadlineMs } from '../../git/git';
import { commitsOnlyIn } from '../../git/own-commits';
import { register, resolved, unregister, type SourceRepository } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import {
  keepingRef,
  type Contents,
  type WorktreeLocation,
  type Worktree,
} from '../../sessions/worktree-records';
import { claimBranch } from './branches';
import { restoreContents, usableContents } from './restore-contents';
import { missingHooks, shareFilterKeys } from './hooks-and-filter-keys';
import { removeLeftovers } from '../remove/finish-removal';
import { markAsOwn } from '../repair';
import { includedFiles, isEnvFile, mirror } from './local-files';
import { chooseStart } from './starting-commit';
import { sourceOf } from '../source-repository';
import type { WorktreeParts } from '../worktree-parts';
import { chooseLocation, choosePort, uncommittedToCopy } from './worktree-choices';

export interface CreatedWorktree {
  /** For a new worktree, a checkpoint of its files right after creation. */
  readonly start?: StoredCheckpoint;
  /** Notices to show in the session's transcript. */
  readonly notes: readonly string[];
}

const nearlyFullBytes = 20 * 1024 * 1024;

/** Creates a worktree on disk: for the first time, after a failure or a crash, or from an archive. */
export class WorktreeCreation {
  readonly #notes: string[] = [];

  private constructor(
    private readonly parts: WorktreeParts,
    private readonly id: string,
    private readonly source: SourceRepository,
    private readonly contents: Contents | undefined,
    private readonly stopped?: AbortSignal,
  ) {}

  /** If the creation fails, the partly created folder is removed. */
  static async run(
    parts: WorktreeParts,
    id: string,
    stopped?: AbortSignal,
  ): Promise<CreatedWorktree> {
    assert(parts.worktrees.locks.isHeld(id), 'Creating a worktree needs its lock.');
    const source = await sourceOf(parts.workspaces, parts.worktrees.get(id));
    // A checkout from before a crash may still be writing to the folder, so end any leftover processes.
    await parts.ledger.clean(source.top.host);
    await removeLeftovers(parts, id);
    const { contents, note } = await usableContents(
      source,
      parts.worktrees.get(id),
      parts.worktrees.kept(id),
    );
    const making = new WorktreeCreation(parts, id, source, contents, stopped);
    if (note) making.#notes.push(note);
    return making.#run();
  }

  async #run(): Promise<CreatedWorktree> {
    const { worktrees } = this.parts;
    const { id, source, contents } = this;
    const { host } = source.top;
    const before = worktrees.get(id);
    const origin = before.origin ?? (await this.#chooseOrigin(before));
    const head = contents?.head ?? origin.commit;
    const takesUncommitted = !contents && before.plan.takesUncommitted;
    const uncommitted = (takesUncommitted ? await uncommittedToCopy(source, head) : []).filter(
      (path) => !(before.isUntrusted && isEnvFile(path)),
    );
    const site = before.site ?? (await chooseLocation(this.parts.workspaces, source, before));
    const root = { host, cwd: site.root };
    const path = site.subfolder ? `${site.root}/${site.subfolder}` : site.root;

    await host.disk.makeTree(parentOf(site.root));
    if (before.state === 'making') await removeHalfMade(source, site);
    else await checkFree(root);
    worktrees.update(id, {
      state: 'making',
      site,
      path,
      origin,
      port: choosePort(worktrees, before),
    });
    const isFirst = before.isNew && !worktrees.kept(id).start;
    let start: CreatedWorktree['start'];
    try {
      await this.#checkOut(root, head);
      // An archive already holds the worktree's own copies of ignored files such as `.env`.
      const included =
        contents?.files?.isWhole || before.isUntrusted ? [] : await includedFiles(source);
      await mirror(source.top, included, site.root);
      await host.disk.makeTree(path);
      if (contents) await restoreContents(this.parts.stores, root, path, contents);
      await mirror(source.top, await missingHooks(source, root), site.root);
      start = isFirst ? await this.#capture(path) : undefined;
      await mirror(source.top, uncommitted, site.root);
      await host.disk.makeTree(path);
      this.stopped?.throwIfAborted();
    } catch (error) {
      throw await this.#failure(site, error);
    }
    await this.#noteOmissions(root);
    await this.#recoverOwnCommits(before, head);
    const made =
      start && uncommitted.length > 0 ? await this.#recordCopiedWork(path, start) : start;
    const lacksSetUp =
      !!contents?.omitted?.length && !!this.#settings().setup && !before.isUntrusted;
    worktrees.update(
      id,
      { state: 'present', isNew: false, lacksSetUp },
      { contents: undefined, ...(made && { start }) },
    );
    if (contents) {
      await git(source.top, ['update-ref', '-d', keepingRef(id)], { accepts: () => true });
    }
    return { notes: this.#notes, start: made };
  }

  async #chooseOrigin(worktree: Worktree): Promise<NonNullable<Worktree['origin']>> {
    const { source, contents } = this;
    if (contents) return { commit: contents.head, branch: source.branch };
    const { origin, note } = await chooseStart(source, worktree, this.#settings().fetch);
    if (note) this.#notes.push(note);
    // A worktree that starts from a remote branch uses the same branch name, so that a push updates
    // that remote branch.
    const isFree =
      worktree.plan.remote && !(await resolved(source.top, `refs/heads/${origin.branch}`));
    if (isFree) this.parts.worktrees.update(this.id, { branch: origin.branch });
    return origin;
  }

  async #checkOut(root: HostFolder, head: string): Promise<void> {
    const { worktrees } = this.parts;
    const { id, source, stopped } = this;
    await unregister(source, root.cwd);
    const claimed = this.contents?.isDetached
      ? null
      : await claimBranch(worktrees, id, source, head);
    if (claimed?.note) this.#notes.push(claimed.note);
    await register(source, root.cwd, { branch: claimed?.branch ?? null, head });
    await markAsOwn(worktrees, id, root);
    await shareFilterKeys(source, root);

    const args = ['read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD'];
    const checkedOut = git({ ...root, signal: stopped }, args, {
      config: ['checkout.workers=0'],
      // A partial clone has to fetch the files' contents during this checkout.
      env: { GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh', GIT_TERMINAL_PROMPT: '0' },
      deadlineMs: longDeadlineMs,
    });
    await Promise.all([checkedOut, this.#seed(root, checkedOut)]);
  }

  /** Prepares the store for a quick first capture. If this fails, that capture is only slower. */
  async #seed(root: HostFolder, checkedOut: Promise<unknown>): Promise<void> {
    const { stores, worktrees } = this.parts;
    if (!worktrees.get(this.id).isNew || this.source.subfolder || !this.#settings().checkpoints) {
      return;
    }
    await stores
      .use(stores.idFor(worktrees.get(this.id).workspaceId, root.host), root.host, ({ objects }) =>
        seed(objects, stores.limits, { ...root, signal: this.stopped }, checkedOut),
      )
      .catch(() => undefined);
  }

  async #failure(site: WorktreeLocation, error: unknown): Promise<Error> {
    const { disk } = this.source.top.host;
    const isFull = (await disk.freeBytes(parentOf(site.root))) < nearlyFullBytes;
    await removeHalfMade(this.source, site);
    this.parts.worktrees.update(this.id, { state: 'absent' });
    const cause = isFull
      ? `The disk of ${parentOf(site.root)} is full. Free some space there, and try again.`
      : describeError(error);
    return new Error(`The worktree could not be made. ${cause}`, { cause: error });
  }

  async #noteOmissions({ host, cwd }: HostFolder): Promise<void> {
    const { omitted = [] } = this.contents ?? {};
    if (omitted.length > 0) {
      this.#notes.push(`The worktree is back, without ${omitted.join(', ')}.`);
    }
    const hasOwnFiles = this.contents?.files?.isWhole === false;
    const lacksSubmodules = !hasOwnFiles && (await host.disk.kindOf(`${cwd}/.gitmodules`));
    if (lacksSubmodules && !this.#settings().setup?.includes('submodule')) {
      this.#notes.push(
        'Git leaves submodules empty in a worktree. To fetch them, send !git submodule update --init --recursive, or add that to the project’s set-up command.',
      );
    }
  }

  /**
   * Works out the session's own commits where no reflog lists them: in a worktree made by Try again, which
   * inherits its parent's commits, and in an archive from an older release.
   */
  async #recoverOwnCommits({ branch }: Worktree, head: string): Promise<void> {
    const { worktrees } = this.parts;
    const { start, ownCommits } = worktrees.kept(this.id);
    const began = start?.checkpoint.head;
    if (!began || ownCommits) return;
    const branches = [`${branchPrefix}*`, ...(branch ? [branch] : [])];
    worktrees.keep(this.id, {
      ownCommits: await commitsOnlyIn(this.source.top, { start: began, head }, branches),
    });
  }

  /** Takes the checkpoint that Apply compares with. Without it the worktree is still usable. */
  async #capture(path: string): Promise<CreatedWorktree['start']> {
    const { stores, worktrees } = this.parts;
    const { host } = this.source.top;
    if (!this.#settings().checkpoints) return undefined;
    const storeId = stores.idFor(worktrees.get(this.id).workspaceId, host);
    try {
      stores.noteUsed(storeId);
      const { checkpoint } = await stores.use(storeId, host, (store) =>
        store.folder(path).capture('opening'),
      );
      return { storeId, checkpoint };
    } catch (error) {
      this.#notes.push(
        `This worktree has no checkpoint from when it was created, so its work can be committed but not applied. ${describeError(error)}`,
      );
      return undefined;
    }
  }

  /** Records the uncommitted work that was copied in, so that Apply skips it while the project has it. */
  async #recordCopiedWork(
    path: string,
    start: StoredCheckpoint,
  ): Promise<CreatedWorktree['start']> {
    const { stores, changeSets } = this.parts;
    const made = await this.#capture(path);
    if (!made) return undefined;
    const { storeId } = start;
    const { files } = await stores.use(storeId, this.source.top.host, ({ objects }) =>
      differenceOf(objects, start.checkpoint, made.checkpoint),
    );
    const carried = files.map(({ path, before: from, after: to }) => ({ path, from, to }));
    const key = { sessionId: null, id: randomUUID(), storeId, worktreeId: this.id };
    changeSets.save({ ...key, kind: 'attachment', entries: [], folders: [], carried });
    return made;
  }

  #settings() {
    const { settings, workspaces, worktrees } = this.parts;
    return projectSettings(
      settings.current,
      workspaces.get(worktrees.get(this.id).workspaceId).path,
    );
  }
}

/** Deletes the folder without storing it, so call this only for a worktree in the state `making`. */
export async function removeHalfMade(
  source: SourceRepository,
  { root }: WorktreeLocation,
): Promise<void> {
  await source.top.host.disk.removeTree(root);
  await unregister(source, root);
}

async function checkFree({ host, cwd }: HostFolder): Promise<void> {
  await host.disk.removeFolder(parentOf(cwd), nameOf(cwd));
  if (!(await host.disk.kindOf(cwd))) return;
  throw new Error(
    `Something else is at ${cwd}, where this worktree belongs. Move it away, and try again.`,
  );
}
