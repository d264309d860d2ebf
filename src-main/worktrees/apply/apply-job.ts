import { randomUUID } from 'node:crypto';
import { listed } from '#contract/amounts';
import type { NamedFile, UndoPreview } from '#contract/changes';
import type { Resolutions } from '#contract/conflicts';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { ancestorsOf } from '../../base/relative-paths';
import { versionIdsOf, type ChangeSet, type FileChange } from '../../checkpoints/change-sets';
import {
  isSameVersion,
  type Checkpoint,
  type StoredCheckpoint,
} from '../../checkpoints/checkpoint';
import { differenceOf, type FolderChange } from '../../checkpoints/difference';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { readCheckout } from '../../git/branch';
import type { HostFolder } from '../../hosts/host';
import { mergeChange } from '../../undo/merge-change';
import {
  previewJob,
  waitForFolder,
  refuseIfEmpty,
  writeJob,
  type Job,
} from '../../undo/change-writer';
import { tickedIn, type Destination } from '../../undo/proposal';
import { runningIn } from '../../undo/undo';
import { Upstream } from '../../undo/upstream';
import { unapplied } from './unapplied';
import type { UndoParts } from '../../undo/undo-parts';

const takesBack =
  'The worktree no longer has this change, so applying would remove it from the project';

export async function previewApply(
  parts: UndoParts,
  sessionId: string,
  resolutions?: Resolutions,
): Promise<UndoPreview> {
  const job = await ApplyJob.of(parts, sessionId);
  const { files } = await previewJob(parts, job, resolutions);
  const project = parts.folders.of(parts.folders.ownerFor(sessionId, 'apply'));
  return {
    target: { kind: 'apply' },
    message: '',
    files,
    operation: null,
    notes: job.notes,
    running: runningIn(parts, [project, job.source]),
  };
}

export async function apply(parts: UndoParts, request: Payload<'applyUndo'>): Promise<void> {
  const ticks = tickedIn(request);
  await writeJob(parts, await ApplyJob.of(parts, request.sessionId), ticks);
}

/** Applies a worktree's changes to the project's folder, as a new change set that can be undone. */
class ApplyJob implements Job {
  readonly purpose = { kind: 'apply' } as const;
  readonly check = refuseIfEmpty;
  #uncovered: readonly NamedFile[] = [];

  private constructor(
    private readonly parts: UndoParts,
    readonly sessionId: string,
    readonly storeId: string,
    readonly source: HostFolder,
    private readonly worktreeId: string,
    private readonly start: StoredCheckpoint,
  ) {}

  static async of(parts: UndoParts, sessionId: string): Promise<ApplyJob> {
    const { checkpointer, worktrees, folders } = parts;
    const { id } = worktrees.needed(sessionId);
    const source = await waitForFolder(parts, sessionId, 'undo');
    const storeId = checkpointer.storeFor(folders.ownerFor(sessionId, 'apply'), source);
    if (!storeId) {
      throw cannotApply(
        'Checkpoints are switched off for this project, so an Apply could not be undone',
      );
    }
    const { start } = worktrees.kept(id);
    if (!start) throw cannotApply('This worktree has no checkpoint from when it was created');
    return new ApplyJob(parts, sessionId, storeId, source, id, start);
  }

  async select({ store, folder, now }: Destination) {
    const { sessionId, storeId, worktreeId, source, start } = this;
    const { objects } = store;
    const { pending, ignored } = await this.parts.stores.use(start.storeId, source.host, (own) =>
      this.#readWorktree(own, store, now),
    );
    const fileChanges = pending.map(({ path, from, to }) => ({ path, from, to }));
    const paths = fileChanges.map(({ path }) => path);

    // Changes that the project already has get no entry, so that undoing this Apply does not remove them.
    const current = await objects.files(now, paths);
    const entries = [];
    for (const fileChange of fileChanges) {
      const found = current.get(fileChange.path) ?? null;
      const { version } = await mergeChange(objects, found, fileChange);
      if (!isSameVersion(found, version)) entries.push({ ...fileChange, isUndone: true });
    }
    const created: ChangeSet = {
      ...{ sessionId, id: randomUUID(), kind: 'apply', storeId, worktreeId },
      ...{ entries, folders: await emptiedBy(source, fileChanges), carried: fileChanges },
    };
    return {
      created,
      slices: [{ changeSet: created }],
      direction: 'forward',
      ignored: ignored.union(await store.folder(folder.cwd).ignored(paths)),
      warnings: new Map(
        pending.flatMap(({ path, mayBeAccident }) => (mayBeAccident ? [[path, takesBack]] : [])),
      ),
    } as const;
  }

  /** The notes for the Apply dialog. They rely on what `select` found, so call that first. */
  get notes(): string[] {
    const { worktrees, changeSets } = this.parts;
    const subfolder = worktrees.get(this.worktreeId).site?.subfolder;
    const uncovered = this.#uncovered.map(({ path, reason }) => `${path} (${reason})`);
    const bySetUp = changeSets
      .ofWorktree(this.worktreeId)
      .flatMap(({ kind, carried = [] }) =>
        kind === 'set-up' ? carried.map(({ path }) => path) : [],
      );
    const notes = [
      uncovered.length > 0 &&
        `Not applied, because checkpoints leave them out: ${listed(uncovered)}.`,
      bySetUp.length > 0 &&
        `What the set-up changed is not applied: ${listed([...new Set(bySetUp)])}.`,
      subfolder && `Only changes inside the project’s folder, ${subfolder}, are applied.`,
    ];
    return notes.filter((note) => !!note).map(String);
  }

  /** The two stores differ only if the worktree's project has been merged into another project. */
  async #readWorktree(own: OpenStore, project: OpenStore, projectNow: Checkpoint) {
    const { worktrees, changeSets } = this.parts;
    const { source, worktreeId } = this;
    // During an unfinished merge or rebase, the files mix the session's work with others' work and conflict
    // markers.
    const checkout = await readCheckout(source);
    if (checkout?.isMidOperation) throw new Refused('conflict', checkout.state.obstacle ?? '');
    const { checkpoint: start } = this.start;
    const folder = own.folder(source.cwd);
    const { checkpoint: now } = await folder.captureWhatFits();
    const { files: sinceStart, uncovered } = await differenceOf(own.objects, start, now);
    const history = { ...worktrees.historyOf(worktreeId), target: projectNow.head };
    const upstream =
      start.head && now.head
        ? await Upstream.of(own.objects, source, { ...history, start: start.head, head: now.head })
        : null;
    const copyObjects = async (
      to: OpenStore,
      from: OpenStore,
      ids: readonly string[],
    ): Promise<void> => {
      if (to !== from) await to.objects.copyFrom(`${from.objects.path}/objects`, ids);
    };

    const carried = changeSets.carriedFrom(worktreeId);
    const state = { start, now, sinceStart, carried, upstream };
    const pending = await unapplied(own.objects, state, async (paths) => {
      const versions = await project.objects.files(projectNow, paths);
      await copyObjects(
        own,
        project,
        paths.flatMap((path) => versions.get(path)?.id ?? []),
      );
      return versions;
    });
    await copyObjects(project, own, versionIdsOf(pending));
    this.#uncovered = workAmong(uncovered, now).filter(({ path }) => !upstream?.paths.has(path));
    return { pending, ignored: await folder.ignored(pending.map(({ path }) => path)) };
  }
}

/** Lists the parent folders of deleted files that no longer exist in the worktree. */
async function emptiedBy(
  { host, cwd }: HostFolder,
  fileChanges: readonly FileChange[],
): Promise<FolderChange[]> {
  const paths = [...new Set(fileChanges.flatMap(({ path, to }) => (to ? [] : ancestorsOf(path))))];
  const found = await host.disk.inspect(cwd, paths);
  return paths.flatMap((path) =>
    found.get(path)?.kind === 'folder' ? [] : { path, isMade: false, mode: 0o755 },
  );
}

/** Drops ignored files from the list, because nobody expects Apply to copy them. */
function workAmong(uncovered: readonly NamedFile[], { leftOut }: Checkpoint): NamedFile[] {
  const reasons = new Map(leftOut);
  return uncovered.filter(({ path }) => reasons.get(path)?.reason !== 'ignored');
}

function cannotApply(reason: string): Refused {
  return new Refused('invalid', `${reason}. Choose Commit, and then Merge.`);
}
