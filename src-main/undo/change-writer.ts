// Every Undo, Redo, Rewind, Revert, Keep mine and Apply writes to a folder through this file. Request
// handlers describe the write as a `Job`, and call `previewJob`, `writeJob` or `resumeJob`.
//
// Invariant: whatever a write replaces can be brought back. A write locks the folder exclusively, takes a new
// checkpoint, and stores its plan in the database before it touches the first file.
//
// A failure before the plan is stored changes nothing. After a later crash or lost connection the plan stays
// stored, and the folder refuses turns and other writes until the user chooses Finish or Go back.
import assert from 'node:assert';
import { isAboutProject, isRestoring, type NamedFile } from '#contract/changes';
import type { Resolutions } from '#contract/conflicts';
import { Refused } from '#contract/reply';
import type { ChangeSet, ChangeSetKey, FileChange } from '../checkpoints/change-sets';
import { retryingAfterRepair } from '../checkpoints/checkpoint';
import {
  checkVersions,
  fitToDisk,
  FolderWriter,
  removeTemporaries,
} from '../checkpoints/folder-writer';
import type { OpenStore } from '../checkpoints/store/open-store';
import type { Purpose, UndoPlan } from '../checkpoints/unfinished-undos';
import type { HostFolder } from '../hosts/host';
import { checkFolder } from '../workspaces/workspace-store';
import { withTurnAuthors } from './conflicts/line-authors';
import type { Resolving } from './file-plan';
import { recordOutcome, tellLeftAlone, type Failures } from './record-outcome';
import { applyGitStep } from './git-writer';
import { Proposal, type Destination, type Selection, type Ticks } from './proposal';
import { sessionChanges } from './session-changes';
import type { UndoParts } from './undo-parts';

export interface Job {
  readonly sessionId: string;
  /** An Apply writes to the project's folder. Every other purpose writes to the session's folder. */
  readonly purpose: Purpose;
  readonly storeId: string;
  /** The folder that the changes come from, which is also locked during the write. */
  readonly source?: HostFolder;
  /** Chooses the changes to write. `created` is a new change set, saved only if a file gets written. */
  select(destination: Destination): Promise<Selection & { readonly created?: ChangeSet }>;
  /** Can throw to refuse the plan before anything is written. */
  check?(plan: UndoPlan): void;
}

/** Works out what a job would do now, without waiting for running turns or writing to the folder. */
export async function previewJob(
  parts: UndoParts,
  job: Job,
  resolutions: Resolutions = {},
): Promise<Proposal> {
  const folder = await waitForFolder(parts, job.sessionId, job.purpose.kind);
  await parts.checkpointer.scanNow(folder);
  return retryingAfterRepair(() =>
    withDestination(parts, job, folder, async (destination) =>
      Proposal.of(
        destination,
        await job.select(destination),
        resolvingFor(parts, job, destination, resolutions),
      ),
    ),
  );
}

export async function writeJob(parts: UndoParts, job: Job, ticks: Ticks): Promise<void> {
  const { sessionId, purpose, storeId, source } = job;
  const folder = await waitForFolder(parts, sessionId, purpose.kind);
  const locked = source ? [source, folder] : [folder];

  const write = (): Promise<void> => {
    for (const one of locked) parts.checkpointer.checkNoUnfinishedUndo(one);
    return withDestination(parts, job, folder, async (destination) => {
      const { store } = destination;
      const { created, ...selection } = await job.select(destination);
      const resolving = { resolutions: ticks.resolutions ?? {}, authors: authorsFor(purpose) };
      const chosen = (await Proposal.of(destination, selection, resolving)).choose(ticks);
      const unordered = { sessionId, storeId, purpose, created, ...chosen };
      job.check?.(unordered);
      await checkVersions(store.objects, unordered);
      const plan = {
        ...unordered,
        steps: await fitToDisk(store.objects, folder.cwd, chosen.steps),
      };
      await carryOut(parts, store, folder, parts.unfinishedUndos.add(plan), plan, (failures) =>
        recordOutcome(parts, plan, failures),
      );
    });
  };
  await alone(parts, locked, () => retryingAfterRepair(write));
  parts.resolutionDrafts.forget(ticks.resolutions ?? {});
  recount(parts, job, folder);
}

/** Finishes or rolls back a write that was interrupted. */
export async function resumeJob(
  parts: UndoParts,
  undoId: string,
  choice: 'finish' | 'go-back',
): Promise<void> {
  const { unfinishedUndos, stores, journal } = parts;
  const stored = unfinishedUndos.get(undoId);
  const { sessionId, storeId, purpose } = stored;
  const plan = choice === 'finish' ? stored : backwards(stored);
  const tell = ({ files, git }: Failures): void =>
    tellLeftAlone(journal, sessionId, 'The interrupted undo was rolled back.', [...files, ...git]);

  const folder = await waitForFolder(parts, sessionId, purpose.kind);
  await alone(parts, [folder], () =>
    stores.use(storeId, folder.host, async (store) => {
      // This throws if another window has already finished or rolled back the undo.
      unfinishedUndos.get(undoId);
      await store.objects.check(plan.steps.flatMap(({ becomes }) => becomes?.id ?? []));
      await removeTemporaries(folder, plan);
      await carryOut(parts, store, folder, undoId, plan, (failures) =>
        choice === 'finish' ? recordOutcome(parts, plan, failures) : tell(failures),
      );
    }),
  );
  recount(parts, stored, folder);
}

/** Returns the folder to write to, once the turns that ended there have their closing checkpoints. */
export async function waitForFolder(
  parts: UndoParts,
  sessionId: string,
  kind: Purpose['kind'],
): Promise<HostFolder> {
  const folder = parts.folders.get(parts.folders.ownerFor(sessionId, kind));
  await checkFolder(folder);
  parts.checkpointer.recover(folder.host, folder);
  await parts.folderLocks.settled(folder);
  return folder;
}

/** Selects file changes as a new change set, so that the revert can be undone. */
export function newRevert(key: ChangeSetKey, storeId: string, fileChanges: readonly FileChange[]) {
  const entries = fileChanges.map((fileChange) => ({ ...fileChange, isUndone: true }));
  const created = { ...key, kind: 'revert', storeId, entries, folders: [] } as const;
  return { created, slices: [{ changeSet: created }], direction: 'forward' } as const;
}

export function refuseIfEmpty({ purpose: { kind }, steps, git, leftAlone }: UndoPlan): void {
  if (!isRestoring(kind) || steps.length + git.length > 0) return;
  const deed = kind === 'redo' || kind === 'apply' ? kind : 'undo';
  const why = leftAlone.length > 0 ? ' Every file would stay as it is.' : '';
  throw new Refused('conflict', `There is nothing to ${deed}.${why}`);
}

const incomingAuthors: Record<Purpose['kind'], string> = {
  undo: 'Before the turn',
  rewind: 'Before the turn',
  redo: 'The turn',
  'undo-rewind': 'The turn',
  revert: 'Before the change',
  unrevert: 'Before the revert',
  apply: 'This session’s worktree',
  unapply: 'Before the Apply',
  unsave: 'Before your save',
};

function authorsFor({ kind }: Purpose): Resolving['authors'] {
  return {
    mine: isAboutProject(kind) ? 'You, in the project' : 'You',
    theirs: incomingAuthors[kind],
  };
}

function resolvingFor(
  parts: UndoParts,
  { purpose, storeId }: Job,
  { store: { objects }, folder }: Destination,
  resolutions: Resolutions,
): Resolving {
  return {
    resolutions,
    authors: authorsFor(purpose),
    withAuthors: (...given) =>
      withTurnAuthors(parts, { objects, folder, storeId }, 'mine', ...given),
  };
}

function alone(
  { folderLocks }: UndoParts,
  folders: readonly HostFolder[],
  work: () => Promise<void>,
): Promise<void> {
  return folders.reduceRight((inner, folder) => () => folderLocks.alone(folder, inner), work)();
}

function withDestination<Value>(
  { stores }: UndoParts,
  { storeId }: Pick<Job, 'storeId'>,
  folder: HostFolder,
  work: (destination: Destination) => Promise<Value>,
): Promise<Value> {
  return stores.use(storeId, folder.host, async (store) => {
    stores.noteUsed(storeId);
    const captured = store.folder(folder.cwd);
    const capture = await captured.captureWhatFits();
    const repositories = () => captured.snapshots(capture);
    return work({ store, folder, now: capture.checkpoint, repositories });
  });
}

function carryOut(
  { unfinishedUndos, stores, folderLocks }: UndoParts,
  { objects }: OpenStore,
  folder: HostFolder,
  undoId: string,
  plan: UndoPlan,
  onWritten: (failures: Failures) => void,
): Promise<void> {
  assert(folderLocks.isBeingWritten(folder), 'A write needs the folder’s exclusive lock.');
  const write = async (): Promise<Failures> => {
    const files = await new FolderWriter(objects, folder.cwd, stores.limits.fileBytes).write(plan);
    const unwritten = new Set(files.map(({ path }) => path));
    const git: NamedFile[] = [];
    for (const step of plan.git) git.push(...(await applyGitStep(folder, step, unwritten)));
    return { files, git };
  };
  return unfinishedUndos.settle(undoId, write, onWritten);
}

/** Reverses a plan. A step that aborts a git operation cannot be reversed, so it is dropped. */
function backwards(plan: UndoPlan): UndoPlan {
  const swapped = <State>(steps: readonly { path: string; was: State; becomes: State }[]) =>
    steps.map(({ path, was, becomes }) => ({ path, was: becomes, becomes: was }));
  return {
    ...plan,
    steps: swapped(plan.steps),
    foldersToRemove: plan.foldersToMake,
    foldersToMake: plan.foldersToRemove,
    git: plan.git
      .toReversed()
      .flatMap(({ index, abort, ...step }) => (abort ? [] : { ...step, index: swapped(index) })),
  };
}

/** Updates the line totals in the sidebar, in the background. */
function recount(
  parts: UndoParts,
  job: Pick<Job, 'sessionId' | 'storeId' | 'purpose'>,
  folder: HostFolder,
): void {
  const { sessionId, purpose } = job;
  if (isAboutProject(purpose.kind)) return;
  withDestination(parts, job, folder, ({ store, now }) =>
    sessionChanges(parts, store, { sessionId, cwd: folder.cwd, now }),
  ).catch((error: unknown) => {
    if (parts.database.connection.open) parts.log('Could not count a session’s changes', error);
  });
}
