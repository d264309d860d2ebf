import { randomUUID } from 'node:crypto';
import { RemediableError } from '#contract/operation';
import { projectSettings } from '#contract/settings';
import { branchPrefix } from '#contract/worktree';
import type { Log } from '../../base/log';
import { nameOf, parentOf } from '../../base/relative-paths';
import type { ChangeSets } from '../../checkpoints/change-sets';
import type { StoredCheckpoint } from '../../checkpoints/checkpoint';
import { differenceOf } from '../../checkpoints/difference';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import { seed } from '../../checkpoints/capture/seeding';
import { describeError } from '../../database/storage-failure';
import { fieldsOf, git, longDeadlineMs } from '../../git/git';
import { commitsOnlyIn } from '../../git/own-commits';
import { uncommittedPaths } from '../../git/working-changes';
import { register, resolved, unregister, type Source } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import type { ProcessLedger } from '../../hosts/processes/process-ledger';
import {
  keepingRef,
  type Contents,
  type WorktreeLocation,
  type Worktree,
} from '../../sessions/worktree-records';
import type { SettingsFile } from '../../settings/settings-file';
import { slugOf } from './branch-names';
import { claimBranch } from './branches';
import { fill, usableContents } from './restore-contents';
import { missingHooks, shareFilterKeys } from './git-extras';
import { removeLeftovers } from '../remove/finish-removal';
import { markAsOwn, type LinkParts } from '../repair';
import { includedFiles, mirror } from './local-files';
import { sourceOf, worktreesFolder } from '../source-repository';

export interface WorktreeParts extends LinkParts {
  readonly stores: CheckpointStores;
  readonly changeSets: ChangeSets;
  readonly ledger: ProcessLedger;
  readonly settings: SettingsFile;
  readonly log: Log;
}

export interface CreatedWorktree {
  /** Its files as they are now, if it is new. */
  readonly start?: StoredCheckpoint;
  /** What its session should be told. */
  readonly notes: readonly string[];
}

/** Below the ports that systems hand out by themselves. */
const ports = { first: 20_000, each: 10, blocks: 1200 };
const nearlyFullBytes = 20 * 1024 * 1024;

/** Puts a worktree on disk: for the first time, again after a failure or a crash, or back from an archive. */
export class WorktreeCreation {
  readonly #notes: string[] = [];

  private constructor(
    private readonly parts: WorktreeParts,
    private readonly id: string,
    private readonly source: Source,
    private readonly contents: Contents | undefined,
    private readonly stopped?: AbortSignal,
  ) {}

  /** Call it with the worktree's lock held. If it fails, it leaves no folder. */
  static async run(
    parts: WorktreeParts,
    id: string,
    stopped?: AbortSignal,
  ): Promise<CreatedWorktree> {
    const source = await sourceOf(parts.workspaces, parts.worktrees.get(id));
    // A checkout of an earlier launch may still be writing there.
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
    const origin = before.origin ?? (await this.#origin(before));
    const head = contents?.head ?? origin.commit;
    const takesUncommitted = !contents && before.plan.takesUncommitted;
    const uncommitted = takesUncommitted ? await this.#uncommitted(head) : [];
    const site = before.site ?? (await this.#newSite(before));
    const root = { host, cwd: site.root };
    const path = site.subfolder ? `${site.root}/${site.subfolder}` : site.root;

    await host.disk.makeTree(parentOf(site.root));
    if (before.state === 'making') await removeHalfMade(source, site);
    else await checkFree(root);
    worktrees.update(id, { state: 'making', site, path, origin, port: this.#freePort(before) });
    const isFirst = before.isNew && !worktrees.kept(id).start;
    let start: CreatedWorktree['start'];
    try {
      await this.#checkOut(root, head);
      // An archive holds the worktree's own copies of these.
      const included = contents?.files?.isWhole ? [] : await includedFiles(source);
      await mirror(source.top, included, site.root);
      await host.disk.makeTree(path);
      if (contents) await fill(this.parts.stores, root, path, contents);
      await mirror(source.top, await missingHooks(source, root), site.root);
      start = isFirst ? await this.#capture(path) : undefined;
      await mirror(source.top, uncommitted, site.root);
      await host.disk.makeTree(path);
      this.stopped?.throwIfAborted();
    } catch (error) {
      throw await this.#failure(site, error);
    }
    await this.#noteOmissions(root);
    await this.#recallOwnCommits(before, head);
    const made = start && uncommitted.length > 0 ? await this.#noteTakenAlong(path, start) : start;
    const lacksSetUp = !!contents?.omitted?.length && !!this.#settings().setup;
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

  async #origin({ plan: { from } }: Worktree): Promise<NonNullable<Worktree['origin']>> {
    const { top, subfolder, head, branch } = this.source;
    if (this.contents) return { commit: this.contents.head, branch };
    const commit = from === null ? head : await resolved(top, `refs/heads/${from}`);
    if (!commit) throw unsuitable(`The branch ${from} no longer exists.`);
    if (subfolder && !(await resolved(top, `${commit}:${subfolder}`))) {
      throw unsuitable(`The branch ${from} has no folder ${subfolder}.`);
    }
    return { commit, branch: from ?? branch };
  }

  /** As for `git switch`, uncommitted work goes only where its files are the same in both commits. */
  async #uncommitted(head: string): Promise<string[]> {
    const { top } = this.source;
    const paths = await uncommittedPaths(top);
    const args = ['diff-tree', '-r', '-z', '--name-only', 'HEAD', head];
    const [clash] = new Set(fieldsOf(await git(top, args))).intersection(new Set(paths));
    if (!clash) return paths;
    throw unsuitable(
      `Your uncommitted work cannot be taken along: ${clash} is different on the branch to start from.`,
    );
  }

  async #newSite({ id, title, workspaceId }: Worktree): Promise<WorktreeLocation> {
    const { top, subfolder } = this.source;
    const words = `${this.parts.workspaces.get(workspaceId).name} ${title}`;
    // Build tools stumble over more than this in a path.
    const name = slugOf(words.normalize('NFD').replace(/[^ -~]/g, ''));
    const root = `${await worktreesFolder(top.host)}/${name}-${id.slice(0, 6)}`;
    return { hostId: top.host.id, root, subfolder };
  }

  /** It keeps its ports from one making to the next, unless another worktree has them by then. */
  #freePort({ id, number }: Worktree): number {
    const others = this.parts.worktrees
      .all()
      .filter((one) => one.id !== id && one.state !== 'absent');
    const portAt = (block: number): number => ports.first + (block % ports.blocks) * ports.each;
    const blocks = Array.from({ length: others.length + 1 }, (_, step) => number + step);
    return (
      blocks.map(portAt).find((port) => others.every((one) => one.port !== port)) ?? ports.first
    );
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
      // A partial clone fetches the files' contents now.
      env: { GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh', GIT_TERMINAL_PROMPT: '0' },
      deadlineMs: longDeadlineMs,
    });
    await Promise.all([checkedOut, this.#seed(root, checkedOut)]);
  }

  /** If this fails, the first capture merely takes longer. */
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

  /** A second try has its parent's commits and none of its reflog, and so has an archive of an older release. */
  async #recallOwnCommits({ branch }: Worktree, head: string): Promise<void> {
    const { worktrees } = this.parts;
    const { start, ownCommits } = worktrees.kept(this.id);
    const began = start?.checkpoint.head;
    if (!began || ownCommits) return;
    const branches = [`${branchPrefix}*`, ...(branch ? [branch] : [])];
    worktrees.keep(this.id, {
      ownCommits: await commitsOnlyIn(this.source.top, { start: began, head }, branches),
    });
  }

  /** Takes the checkpoint that Apply starts from. Without one the worktree is still of use. */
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
        `This worktree has no checkpoint of how it began, so its work can be committed but not applied. ${describeError(error)}`,
      );
      return undefined;
    }
  }

  /** Uncommitted work that came along is not for Apply, for as long as the project still has it. */
  async #noteTakenAlong(path: string, start: StoredCheckpoint): Promise<CreatedWorktree['start']> {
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

/** Only for a worktree that is `making`. */
export async function removeHalfMade(source: Source, { root }: WorktreeLocation): Promise<void> {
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

function unsuitable(message: string): Error {
  return new RemediableError(message, { kind: 'worktree', way: 'start-plainly' });
}
