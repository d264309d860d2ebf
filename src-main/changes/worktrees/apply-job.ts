import { randomUUID } from 'node:crypto';
import type { NamedFile, PlannedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import { ancestorsOf } from '../../base/relative-paths';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import type { FolderChange } from '../../checkpoints/difference';
import type { OpenStore } from '../../checkpoints/open-store';
import type { HostFolder } from '../../hosts/host';
import type { Shift } from '../../sessions/worktrees';
import { Proposal, type Ticks } from '../proposal';
import { reachFolder, writePlan, type WritingParts } from '../writing';
import { unapplied } from './unapplied';

const namedFiles = 5;

interface Offer {
  readonly proposal: Proposal;
  readonly shifts: readonly Shift[];
  /** The paths whose changes the project has already. */
  readonly done: readonly string[];
  readonly uncovered: readonly NamedFile[];
  /** The project's. */
  readonly store: OpenStore;
}

interface Folders {
  readonly own: HostFolder;
  readonly project: HostFolder;
}

/** Carries a worktree's changes into its project's folder. It is written and recorded as an undo is. */
export class ApplyJob {
  readonly #id = randomUUID();
  readonly #worktreeId: string;

  constructor(
    private readonly parts: WritingParts,
    private readonly sessionId: string,
  ) {
    this.#worktreeId = parts.worktrees.needed(sessionId).id;
  }

  async preview(): Promise<{ files: PlannedFile[]; notes: string[] }> {
    const { worktrees } = this.parts;
    return this.#withOffer(await this.#reach(), ({ proposal: { files }, uncovered }) => {
      const subfolder = worktrees.get(this.#worktreeId).site?.subfolder;
      const bySetUp = worktrees
        .kept(this.#worktreeId)
        .settled.flatMap(({ isSetUp, paths }) => (isSetUp ? paths : []));
      const notes = [
        uncovered.length > 0 &&
          `Not covered, so not applied: ${listed(uncovered.map(({ path, reason }) => `${path} (${reason})`))}.`,
        bySetUp.length > 0 &&
          `What the set-up changed is not applied: ${listed([...new Set(bySetUp)])}.`,
        subfolder && `Only what lies in ${subfolder}, the project’s folder, is applied.`,
        files.some(({ action }) => action === 'overwrite') &&
          'To resolve a conflict line by line, commit in both places and merge the branch.',
      ];
      return {
        files: files.map(inWordsOfApply),
        notes: notes.filter((note) => !!note).map(String),
      };
    });
  }

  async carryOut(ticks: Ticks): Promise<void> {
    const { parts, sessionId } = this;
    const { folderLocks, checkpointer, worktrees } = parts;
    const folders = await this.#reach();
    const { own, project } = folders;

    const write = async ({ proposal, shifts, done, store }: Offer): Promise<void> => {
      const chosen = proposal.choose(ticks);
      if (chosen.steps.length === 0) throw new Refused('conflict', 'There is nothing to apply.');
      // Stored ahead, so that clean-up keeps these versions. Each comes into force once it is written.
      const taken = new Set([...done, ...chosen.steps.map(({ path }) => path)]);
      const settled = { shifts: shifts.filter(({ path }) => taken.has(path)), paths: done };
      worktrees.settle(this.#worktreeId, { id: this.#id, ...settled });

      const storeId = store.id;
      const purpose = { kind: 'apply', storeId, madeFolders: chosen.foldersToMake } as const;
      await writePlan(parts, store.objects, project.cwd, {
        sessionId,
        storeId,
        purpose,
        ...chosen,
      });
    };
    await folderLocks.alone(own, () =>
      folderLocks.alone(project, () => {
        for (const folder of [own, project]) checkpointer.checkNoUnfinishedUndo(folder);
        return this.#withOffer(folders, write);
      }),
    );
  }

  async #reach(): Promise<Folders> {
    const { parts, sessionId } = this;
    return {
      own: await reachFolder(parts, sessionId, 'undo'),
      project: await reachFolder(parts, sessionId, 'apply'),
    };
  }

  #withOffer<Value>(
    { own, project }: Folders,
    work: (offer: Offer) => Value | Promise<Value>,
  ): Promise<Value> {
    const { stores, checkpointer, worktrees, folders } = this.parts;
    const storeId = checkpointer.storeFor(folders.ownerFor(this.sessionId, 'apply'), project);
    if (!storeId) {
      throw onlyByGit(
        'Checkpoints are switched off for this project, so an Apply could not be undone',
      );
    }
    const { start } = worktrees.kept(this.#worktreeId);
    if (!start) throw onlyByGit('This worktree has no checkpoint of how it began');

    return stores.use(start.storeId, own.host, async (ownStore) => {
      stores.noteUsed(ownStore.id);
      const now = await ownStore.capture(own.cwd);
      const { files, uncovered } = await ownStore.difference(start.checkpoint, now);
      const starts = { start: start.checkpoint, settled: worktrees.kept(this.#worktreeId).settled };
      const shifts = await unapplied(ownStore, starts, now, files);
      const paths = shifts.map(({ path }) => path);
      const [ignoredHere, emptied] = [
        await ownStore.ignored(own.cwd, paths),
        await emptiedBy(own, shifts),
      ];

      return stores.use(storeId, project.host, async (store) => {
        stores.noteUsed(storeId);
        const there = await store.capture(project.cwd);
        const ids = shifts.flatMap(({ from, to }) => [from?.id ?? [], to?.id ?? []].flat());
        await store.objects.take(ownStore.objects, ids);
        const ignored = ignoredHere.union(await store.ignored(project.cwd, paths));
        const propose = (wanted: readonly Shift[]): Promise<Proposal> => {
          const entries = wanted.map((shift) => ({ ...shift, isUndone: true }));
          const doubtAbout = (path: string): string | null =>
            ignored.has(path) ? 'Ignored by git' : null;
          const share = { turnId: this.#id, entries, folders: emptied, doubtAbout };
          // An Apply is carried out as the redo of changes that the project never had.
          const isRedo = true;
          return Proposal.of(store, project.cwd, there, [share], isRedo);
        };

        // What the project has already is not this Apply's doing, and so not for its undo to take out.
        const whole = await propose(shifts);
        const done = new Set(
          whole.files.flatMap(({ path, action }) => (action === 'none' ? path : [])),
        );
        const proposal =
          done.size > 0 ? await propose(shifts.filter(({ path }) => !done.has(path))) : whole;
        return work({
          proposal,
          shifts,
          done: [...done],
          uncovered: workAmong(uncovered, now),
          store,
        });
      });
    });
  }
}

/** The folders that went with the deleted files. */
async function emptiedBy(
  { host, cwd }: HostFolder,
  shifts: readonly Shift[],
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
