import { randomUUID } from 'node:crypto';
import type { NamedFile, PlannedFile, UndoPreview } from '#contract/changes';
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
import { carry } from '../../undo/carry';
import {
  previewJob,
  reachFolder,
  refuseIfEmpty,
  writeJob,
  type Job,
  type WriterParts,
} from '../../undo/change-writer';
import { tickedIn, type Scene } from '../../undo/proposal';
import { runningIn } from '../../undo/undo';
import { Upstream } from '../../undo/upstream';
import { unapplied } from './unapplied';

const namedFiles = 5;
const takesBack =
  'The worktree no longer has this work, so applying it would take that out of the project';

export async function previewApply(parts: WriterParts, sessionId: string): Promise<UndoPreview> {
  const job = await ApplyJob.of(parts, sessionId);
  const { files } = await previewJob(parts, job);
  const project = parts.folders.of(parts.folders.ownerFor(sessionId, 'apply'));
  return {
    target: { kind: 'apply' },
    message: '',
    files: files.map(inWordsOfApply),
    operation: null,
    notes: job.notesOn(files),
    running: runningIn(parts, [project, job.source]),
  };
}

export async function apply(parts: WriterParts, request: Payload<'applyUndo'>): Promise<void> {
  const ticks = tickedIn(request);
  await writeJob(parts, await ApplyJob.of(parts, request.sessionId), ticks);
}

/** Carries a worktree's changes forwards into its project's folder, as a new change set. */
class ApplyJob implements Job {
  readonly purpose = { kind: 'apply' } as const;
  readonly check = refuseIfEmpty;
  #uncovered: readonly NamedFile[] = [];

  private constructor(
    private readonly parts: WriterParts,
    readonly sessionId: string,
    readonly storeId: string,
    readonly source: HostFolder,
    private readonly worktreeId: string,
    private readonly start: StoredCheckpoint,
  ) {}

  static async of(parts: WriterParts, sessionId: string): Promise<ApplyJob> {
    const { checkpointer, worktrees, folders } = parts;
    const { id } = worktrees.needed(sessionId);
    const source = await reachFolder(parts, sessionId, 'undo');
    const storeId = checkpointer.storeFor(folders.ownerFor(sessionId, 'apply'), source);
    if (!storeId) {
      throw onlyByGit(
        'Checkpoints are switched off for this project, so an Apply could not be undone',
      );
    }
    const { start } = worktrees.kept(id);
    if (!start) throw onlyByGit('This worktree has no checkpoint of how it began');
    return new ApplyJob(parts, sessionId, storeId, source, id, start);
  }

  async select({ store, folder, now }: Scene) {
    const { sessionId, storeId, worktreeId, source, start } = this;
    const { objects } = store;
    const { pending, ignored } = await this.parts.stores.use(start.storeId, source.host, (own) =>
      this.#readWorktree(own, store, now),
    );
    const shifts = pending.map(({ path, from, to }) => ({ path, from, to }));
    const paths = shifts.map(({ path }) => path);

    // What the project has already is not this Apply's doing, and so not for its undo to take out.
    const current = await objects.files(now, paths);
    const entries = [];
    for (const shift of shifts) {
      const found = current.get(shift.path) ?? null;
      const { version } = await carry(objects, found, shift);
      if (!isSameVersion(found, version)) entries.push({ ...shift, isUndone: true });
    }
    const created: ChangeSet = {
      ...{ sessionId, id: randomUUID(), kind: 'apply', storeId, worktreeId },
      ...{ entries, folders: await emptiedBy(source, shifts), carried: shifts },
    };
    return {
      created,
      shares: [{ changeSet: created }],
      direction: 'forward',
      ignored: ignored.union(await store.folder(folder.cwd).ignored(paths)),
      warnings: new Map(
        pending.flatMap(({ path, mayBeAccident }) => (mayBeAccident ? [[path, takesBack]] : [])),
      ),
    } as const;
  }

  /** Call it after `select`. */
  notesOn(files: readonly PlannedFile[]): string[] {
    const { worktrees, changeSets } = this.parts;
    const subfolder = worktrees.get(this.worktreeId).site?.subfolder;
    const uncovered = this.#uncovered.map(({ path, reason }) => `${path} (${reason})`);
    const bySetUp = changeSets
      .ofWorktree(this.worktreeId)
      .flatMap(({ kind, carried = [] }) =>
        kind === 'set-up' ? carried.map(({ path }) => path) : [],
      );
    const notes = [
      uncovered.length > 0 && `Not covered, so not applied: ${listed(uncovered)}.`,
      bySetUp.length > 0 &&
        `What the set-up changed is not applied: ${listed([...new Set(bySetUp)])}.`,
      subfolder && `Only what lies in ${subfolder}, the project’s folder, is applied.`,
      files.some(({ action }) => action === 'overwrite') &&
        'To resolve a conflict line by line, commit in both places and merge the branch.',
    ];
    return notes.filter((note) => !!note).map(String);
  }

  /** The two stores differ only if the worktree's project has since been merged into another. */
  async #readWorktree(own: OpenStore, project: OpenStore, projectNow: Checkpoint) {
    const { worktrees, changeSets } = this.parts;
    const { source, worktreeId } = this;
    // Until it has ended, the files hold others' work and conflict markers beside the session's own.
    const checkout = await readCheckout(source);
    if (checkout?.isMidway) throw new Refused('conflict', checkout.state.obstacle ?? '');
    const { checkpoint: start } = this.start;
    const folder = own.folder(source.cwd);
    const { checkpoint: now } = await folder.captureWhatFits();
    const { files: sinceStart, uncovered } = await differenceOf(own.objects, start, now);
    const history = { ...worktrees.historyOf(worktreeId), target: projectNow.head };
    const upstream =
      start.head && now.head
        ? await Upstream.of(own.objects, source, { ...history, start: start.head, head: now.head })
        : null;
    const share = async (to: OpenStore, from: OpenStore, ids: readonly string[]): Promise<void> => {
      if (to !== from) await to.objects.copyFrom(`${from.objects.path}/objects`, ids);
    };

    const carried = changeSets.carriedFrom(worktreeId);
    const state = { start, now, sinceStart, carried, upstream };
    const pending = await unapplied(own.objects, state, async (paths) => {
      const versions = await project.objects.files(projectNow, paths);
      await share(
        own,
        project,
        paths.flatMap((path) => versions.get(path)?.id ?? []),
      );
      return versions;
    });
    await share(project, own, versionIdsOf(pending));
    this.#uncovered = workAmong(uncovered, now).filter(({ path }) => !upstream?.paths.has(path));
    return { pending, ignored: await folder.ignored(pending.map(({ path }) => path)) };
  }
}

/** The folders that went with the deleted files. */
async function emptiedBy(
  { host, cwd }: HostFolder,
  shifts: readonly FileChange[],
): Promise<FolderChange[]> {
  const paths = [...new Set(shifts.flatMap(({ path, to }) => (to ? [] : ancestorsOf(path))))];
  const found = await host.disk.inspect(cwd, paths);
  return paths.flatMap((path) =>
    found.get(path)?.kind === 'folder' ? [] : { path, isMade: false, mode: 0o755 },
  );
}

/** Nobody expects what git ignores to be applied. */
function workAmong(uncovered: readonly NamedFile[], { leftOut }: Checkpoint): NamedFile[] {
  const reasons = new Map(leftOut);
  return uncovered.filter(({ path }) => reasons.get(path)?.reason !== 'ignored');
}

function inWordsOfApply(file: PlannedFile): PlannedFile {
  return { ...file, caution: file.caution?.replace(' since', ' in the project') ?? null };
}

function listed(names: readonly string[]): string {
  const more = names.length > namedFiles ? ` and ${names.length - namedFiles} more` : '';
  return names.slice(0, namedFiles).join(', ') + more;
}

function onlyByGit(reason: string): Refused {
  return new Refused('invalid', `${reason}. Commit its work, and merge its branch instead.`);
}
