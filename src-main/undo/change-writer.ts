// The one way in which Undo, Redo, Rewind, Revert, Keep mine and Apply write to a folder.
//
// A write has the folder to itself, and starts from a new checkpoint, so whatever it replaces is stored
// and can be brought back. Its plan is stored before the first file is written, so after a crash the
// user can finish it or go back.
import { isAboutProject, isRestoring, type NamedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import type { ChangeSet } from '../checkpoints/change-sets';
import { retryingAfterRepair } from '../checkpoints/checkpoint';
import type { FolderLocks } from '../checkpoints/folder-locks';
import {
  checkVersions,
  fitToDisk,
  FolderWriter,
  removeTemporaries,
  reversed,
} from '../checkpoints/folder-writer';
import type { CheckpointStores } from '../checkpoints/store/checkpoint-stores';
import type { OpenStore } from '../checkpoints/store/open-store';
import type { Purpose, UndoPlan, UnfinishedUndos } from '../checkpoints/unfinished-undos';
import type { Log } from '../base/log';
import type { HostFolder } from '../hosts/host';
import type { SessionFolders } from '../sessions/session-folders';
import { checkFolder } from '../workspaces/workspace-store';
import { conclude, tellLeftAlone, type ConclusionParts, type Failures } from './conclusion';
import { applyGitStep } from './git-writer';
import { Proposal, type Scene, type Selection, type Ticks } from './proposal';
import { sessionChanges, type SessionChangeParts } from './session-changes';
import type { Checkpointer } from './tracking/checkpointer';

export interface WriterParts extends ConclusionParts, SessionChangeParts {
  readonly stores: CheckpointStores;
  readonly folderLocks: FolderLocks;
  readonly unfinishedUndos: UnfinishedUndos;
  readonly checkpointer: Checkpointer;
  readonly folders: SessionFolders;
  readonly log: Log;
}

export interface Job {
  readonly sessionId: string;
  /** It also decides the folder: the project's for an Apply, and otherwise the session's. */
  readonly purpose: Purpose;
  readonly storeId: string;
  /** Another folder that has to stay still meanwhile, because the changes come from there. */
  readonly source?: HostFolder;
  /** `created` is a change set that is stored only once some of it is written. */
  select(scene: Scene): Promise<Selection & { readonly created?: ChangeSet }>;
  /** May refuse a plan, before anything is written. */
  check?(plan: UndoPlan): void;
}

/** What a job would do now. It waits for no turn, and writes nothing. */
export async function previewJob(parts: WriterParts, job: Job): Promise<Proposal> {
  const folder = await reachFolder(parts, job.sessionId, job.purpose.kind);
  await parts.checkpointer.lookNow(folder);
  return retryingAfterRepair(() =>
    inScene(parts, job, folder, async (scene) => Proposal.of(scene, await job.select(scene))),
  );
}

export async function writeJob(parts: WriterParts, job: Job, ticks: Ticks): Promise<void> {
  const { sessionId, purpose, storeId, source } = job;
  const folder = await reachFolder(parts, sessionId, purpose.kind);
  const locked = source ? [source, folder] : [folder];

  const write = (): Promise<void> => {
    for (const one of locked) parts.checkpointer.checkNoUnfinishedUndo(one);
    return inScene(parts, job, folder, async (scene) => {
      const { store } = scene;
      const { created, ...selection } = await job.select(scene);
      const chosen = (await Proposal.of(scene, selection)).choose(ticks);
      const unordered = { sessionId, storeId, purpose, created, ...chosen };
      job.check?.(unordered);
      await checkVersions(store.objects, unordered);
      const plan = {
        ...unordered,
        steps: await fitToDisk(store.objects, folder.cwd, chosen.steps),
      };
      await carryOut(parts, store, folder, parts.unfinishedUndos.add(plan), plan, (failures) =>
        conclude(parts, plan, failures),
      );
    });
  };
  await alone(parts, locked, () => retryingAfterRepair(write));
  recount(parts, job, folder);
}

/** Finishes or takes back a write that was cut short. */
export async function resumeJob(
  parts: WriterParts,
  undoId: string,
  choice: 'finish' | 'go-back',
): Promise<void> {
  const { unfinishedUndos, stores, journal } = parts;
  const stored = unfinishedUndos.get(undoId);
  const { sessionId, storeId, purpose } = stored;
  const plan = choice === 'finish' ? stored : backwards(stored);
  const tell = ({ files, git }: Failures): void =>
    tellLeftAlone(journal, sessionId, 'The undo that was cut short was taken back.', [
      ...files,
      ...git,
    ]);

  const folder = await reachFolder(parts, sessionId, purpose.kind);
  await alone(parts, [folder], () =>
    stores.use(storeId, folder.host, async (store) => {
      // Another window may have chosen meanwhile.
      unfinishedUndos.get(undoId);
      await store.objects.check(plan.steps.flatMap(({ becomes }) => becomes?.id ?? []));
      await removeTemporaries(folder, plan);
      await carryOut(parts, store, folder, undoId, plan, (failures) =>
        choice === 'finish' ? conclude(parts, plan, failures) : tell(failures),
      );
    }),
  );
  recount(parts, stored, folder);
}

/** The folder that a write of this kind goes to, once every turn that has ended there has its closing checkpoint. */
export async function reachFolder(
  parts: WriterParts,
  sessionId: string,
  kind: Purpose['kind'],
): Promise<HostFolder> {
  const folder = parts.folders.get(parts.folders.ownerFor(sessionId, kind));
  await checkFolder(folder);
  parts.checkpointer.recover(folder.host, folder);
  await parts.folderLocks.settled(folder);
  return folder;
}

export function refuseIfEmpty({ purpose: { kind }, steps, git }: UndoPlan): void {
  if (!isRestoring(kind) || steps.length + git.length > 0) return;
  const deed = kind === 'redo' || kind === 'apply' ? kind : 'undo';
  throw new Refused('conflict', `There is nothing to ${deed}.`);
}

function alone(
  { folderLocks }: WriterParts,
  folders: readonly HostFolder[],
  work: () => Promise<void>,
): Promise<void> {
  return folders.reduceRight((inner, folder) => () => folderLocks.alone(folder, inner), work)();
}

function inScene<Value>(
  { stores }: WriterParts,
  { storeId }: Pick<Job, 'storeId'>,
  folder: HostFolder,
  work: (scene: Scene) => Promise<Value>,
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
  { unfinishedUndos, stores }: WriterParts,
  { objects }: OpenStore,
  folder: HostFolder,
  undoId: string,
  plan: UndoPlan,
  onWritten: (failures: Failures) => void,
): Promise<void> {
  const write = async (): Promise<Failures> => {
    const files = await new FolderWriter(objects, folder.cwd, stores.limits.fileBytes).write(plan);
    const unwritten = new Set(files.map(({ path }) => path));
    const git: NamedFile[] = [];
    for (const step of plan.git) git.push(...(await applyGitStep(folder, step, unwritten)));
    return { files, git };
  };
  return unfinishedUndos.settle(undoId, write, onWritten);
}

/** An abort comes last in a plan, and cannot be taken back. */
function backwards(plan: UndoPlan): UndoPlan {
  const git = plan.git.toReversed().flatMap(({ index, abort, ...step }) => {
    const swapped = index.map(({ path, was, becomes }) => ({ path, was: becomes, becomes: was }));
    return abort ? [] : { ...step, index: swapped };
  });
  return { ...plan, ...reversed(plan), git };
}

/** Brings the sidebar's totals up to date. Nothing waits for that. */
function recount(
  parts: WriterParts,
  job: Pick<Job, 'sessionId' | 'storeId' | 'purpose'>,
  folder: HostFolder,
): void {
  const { sessionId, purpose } = job;
  if (isAboutProject(purpose.kind)) return;
  inScene(parts, job, folder, ({ store, now }) =>
    sessionChanges(parts, store, { sessionId, cwd: folder.cwd, now }),
  ).catch((error: unknown) => {
    if (parts.database.connection.open) parts.log('Could not count a session’s changes', error);
  });
}
