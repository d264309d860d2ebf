import { isRestoring, type PlannedFile } from '#contract/changes';
import { Refused } from '#contract/reply';
import {
  effectOf,
  type LedgerEntry,
  type TurnChangeRecord,
  type TurnEffect,
} from '../checkpoints/change-log';
import type { OpenStore } from '../checkpoints/open-store';
import type { Purpose } from '../checkpoints/unfinished-undos';
import type { HostFolder } from '../hosts/host';
import { doubtsAbout } from './certainty';
import { Proposal, type Share, type Ticks } from './proposal';
import { reachFolder, writePlan, type WritingParts } from './writing';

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
    private readonly parts: WritingParts,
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
