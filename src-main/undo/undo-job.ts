import { isOutside } from '../base/path-rules';
import { openOperationIn } from '../checkpoints/change-sets';
import type { Purpose } from '../checkpoints/unfinished-undos';
import { refuseIfEmpty, type Job } from './change-writer';
import type { Direction } from './file-plan';
import {
  entriesOf,
  type Destination,
  type Selection,
  type ChangeSetSlice,
  type WantedSlice,
} from './proposal';
import type { UndoParts } from './undo-parts';

/** Reverses stored change sets for an undo or a rewind, and reapplies them for a redo or an undone rewind. */
export class UndoJob implements Job {
  readonly check = refuseIfEmpty;
  readonly #direction: Direction;

  constructor(
    private readonly parts: UndoParts,
    readonly sessionId: string,
    readonly purpose: Purpose,
    /** In the order in which they are applied. */
    private readonly wanted: readonly WantedSlice[],
  ) {
    this.#direction =
      purpose.kind === 'redo' || purpose.kind === 'undo-rewind' ? 'forward' : 'back';
  }

  get storeId(): string {
    return this.slices()[0]?.changeSet.storeId ?? '';
  }

  /** False if the stored change sets alone show that no file is affected, so that no capture is needed. */
  get concernsFiles(): boolean {
    const open = new Set(this.parts.changeSets.unclosed().map(({ id }) => id));
    return this.slices().some((slice) => open.has(slice.changeSet.id) || this.#hasWork(slice));
  }

  /** Loads the wanted change sets. A plan can use only one store, so those in other stores are dropped. */
  slices(): ChangeSetSlice[] {
    const { changeSets, stores, folders } = this.parts;
    const { sessionId } = this;
    const hostId = folders.of(folders.ownerFor(sessionId, this.purpose.kind))?.host.id;
    const slices = this.wanted.flatMap(({ id, ...slice }) => {
      const changeSet = id && changeSets.find({ sessionId, id });
      return changeSet && stores.find(changeSet.storeId)?.hostId === hostId
        ? { ...slice, changeSet }
        : [];
    });
    return slices.filter(({ changeSet }) => changeSet.storeId === slices[0]?.changeSet.storeId);
  }

  async select({ store, folder: { cwd } }: Destination): Promise<Selection> {
    const direction = this.#direction;
    // A turn with no files left to undo is still included, because it may have staged another turn's changes.
    const slices = this.slices().map((slice) =>
      this.#hasWork(slice) ? slice : { ...slice, changeSet: { ...slice.changeSet, folders: [] } },
    );
    if (direction === 'forward') return { slices, direction };
    // Ignored files that a command changed start out unticked. A key generated into `.env` should usually
    // stay.
    const paths = slices
      .flatMap((slice) => entriesOf(slice, direction))
      .flatMap(({ entry }) =>
        entry.isNamedByEdit || isOutside(cwd, entry.path) ? [] : entry.path,
      );
    return { slices, direction, ignored: await store.folder(cwd).ignored([...new Set(paths)]) };
  }

  #hasWork(slice: ChangeSetSlice): boolean {
    const canAbort = this.#direction === 'back' && !!openOperationIn(slice.changeSet);
    return canAbort || entriesOf(slice, this.#direction).length > 0;
  }
}
