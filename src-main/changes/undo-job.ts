import { isRestoring, type PlannedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import {
  effectOf,
  type LedgerEntry,
  type TurnChangeRecord,
  type TurnEffect,
} from '../checkpoints/change-log';
import type { CheckpointStores } from '../checkpoints/checkpoint-stores';
import type { FolderLocks } from '../checkpoints/folder-locks';
import type { ObjectStore } from '../checkpoints/object-store';
import type { OpenStore } from '../checkpoints/open-store';
import type { Purpose, UndoPlan, UnfinishedUndos } from '../checkpoints/unfinished-undos';
import type { Checkpointer } from '../controller/checkpoints/checkpointer';
import type { HostFolder } from '../hosts/host';
import type { SessionFolders } from '../sessions/session-folders';
import { checkFolder } from '../workspaces/workspace-store';
import { doubtsAbout } from './certainty';
import { conclude, type ConclusionParts } from './conclusion';
import { checkRoom, checkVersions, FolderWriter } from '../checkpoints/folder-writer';
import { Proposal, type Share, type Ticks } from './proposal';

export interface UndoJobParts extends ConclusionParts {
  readonly stores: CheckpointStores;
  readonly folderLocks: FolderLocks;
  readonly unfinishedUndos: UnfinishedUndos;
  readonly checkpointer: Checkpointer;
  readonly folders: SessionFolders;
}

/** A turn whose changes are wanted: all of them, or those of some paths. */
export interface Wanted {
  readonly turnId: string | null;
  readonly paths?: readonly string[];
}

/** The files' part in one undo, redo or rewind. */
export class UndoJob {
  readonly #isRedo: boolean;
  /** A revert and an Apply are the user's own doing, and a redo takes back just what they chose to undo. */
  readonly #isCertain: boolean;

  constructor(
    private readonly parts: UndoJobParts,
    private readonly sessionId: string,
    private readonly purpose: Purpose,
    /** In the order in which their changes are carried. */
    private readonly wanted: readonly Wanted[],
  ) {
    this.#isRedo = purpose.kind === 'redo' || purpose.kind === 'undo-rewind';
    this.#isCertain = purpose.kind !== 'undo' && purpose.kind !== 'rewind';
  }

  /** The wanted turns that have checkpoints. One plan draws on one store, which is the first one's. */
  records(): (TurnChangeRecord & Wanted)[] {
    const { changeLog, stores, folders } = this.parts;
    const { sessionId } = this;
    const hostId = folders.of(folders.ownerFor(sessionId, this.purpose.kind))?.host.id;
    const records = this.wanted.flatMap(({ turnId, paths }) => {
      const record = turnId && changeLog.find({ sessionId, turnId });
      return record && stores.find(record.storeId)?.hostId === hostId ? { ...record, paths } : [];
    });
    return records.filter(({ storeId }) => storeId === records[0]?.storeId);
  }

  /** False if it is plain, without a look at the folder, that no file is concerned. */
  get concernsFiles(): boolean {
    return this.records().some(
      (record) => !record.effect || this.#entriesOf(record, record.effect).length > 0,
    );
  }

  async preview(): Promise<PlannedFile[]> {
    if (!this.concernsFiles) return [];
    const folder = await reachFolder(this.parts, this.sessionId, this.purpose.kind);
    return this.#withProposal(folder, (proposal) => proposal.files);
  }

  async carryOut(ticks: Ticks): Promise<void> {
    const { parts, sessionId, purpose } = this;
    const folder = await reachFolder(parts, sessionId, purpose.kind);
    await parts.folderLocks.alone(folder, () => {
      parts.checkpointer.checkNoUnfinishedUndo(folder);
      return this.#withProposal(folder, async (proposal, { id: storeId, objects }) => {
        const plan = { sessionId, storeId, purpose, ...proposal.choose(ticks) };
        if (isRestoring(purpose.kind) && plan.steps.length === 0) {
          throw new Refused('conflict', `There is nothing to ${this.#isRedo ? 'redo' : 'undo'}.`);
        }
        await writePlan(parts, objects, folder.cwd, plan);
      });
    });
  }

  /** The proposal starts from a new checkpoint, which is what makes an undo undoable. */
  #withProposal<Value>(
    { host, cwd }: HostFolder,
    work: (proposal: Proposal, store: OpenStore) => Value | Promise<Value>,
  ): Promise<Value> {
    const { stores, journal } = this.parts;
    const storeId = this.records()[0]?.storeId ?? '';
    return stores.use(storeId, host, async (store) => {
      stores.noteUsed(storeId);
      const now = await store.capture(cwd);
      const shares: Share[] = [];
      for (const record of this.records()) {
        const { turnId, opening } = record;
        // A turn that is still running is shown as far as it has come.
        const effect =
          record.effect ?? effectOf(opening, now, await store.difference(opening, now));
        const entries = this.#entriesOf(record, effect);
        if (entries.length === 0) continue;
        shares.push({
          turnId,
          entries,
          folders: effect.folders,
          doubtAbout: this.#isCertain ? () => null : doubtsAbout(journal, record, effect, cwd),
        });
      }
      return work(await Proposal.of(store, cwd, now, shares, this.#isRedo), store);
    });
  }

  #entriesOf({ paths }: Wanted, { files }: TurnEffect): LedgerEntry[] {
    const only = paths && new Set(paths);
    return files.filter(
      ({ path, isUndone }) => isUndone === this.#isRedo && (only?.has(path) ?? true),
    );
  }
}

/** Call it with the folder and its store to oneself. After a crash, the plan can be finished or taken back. */
export async function writePlan(
  parts: UndoJobParts,
  objects: ObjectStore,
  cwd: string,
  plan: UndoPlan,
): Promise<void> {
  await checkVersions(objects, plan);
  await checkRoom(objects, cwd, plan);
  const writer = new FolderWriter(objects, cwd, parts.stores.limits.fileBytes);
  await parts.unfinishedUndos.settle(
    parts.unfinishedUndos.add(plan),
    () => writer.write(plan),
    (failed) => conclude(parts, plan, failed),
  );
}

/** The folder that an undo of this kind writes to, once every turn that has ended there has its closing checkpoint. */
export async function reachFolder(
  parts: UndoJobParts,
  sessionId: string,
  kind: Purpose['kind'],
): Promise<HostFolder> {
  const folder = parts.folders.get(parts.folders.ownerFor(sessionId, kind));
  await checkFolder(folder);
  parts.checkpointer.recover(folder.host);
  await parts.folderLocks.settled(folder);
  return folder;
}
