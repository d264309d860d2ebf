import { isOutside } from '../base/path-rules';
import { openOperationIn } from '../checkpoints/change-sets';
import type { Purpose } from '../checkpoints/unfinished-undos';
import { refuseIfEmpty, type Job, type WriterParts } from './change-writer';
import type { Direction } from './file-plan';
import { entriesOf, type Scene, type Selection, type Share, type Wanted } from './proposal';

/** Carries stored change sets backwards for an undo or a rewind, or forwards to take that back. */
export class UndoJob implements Job {
  readonly check = refuseIfEmpty;
  readonly #direction: Direction;

  constructor(
    private readonly parts: WriterParts,
    readonly sessionId: string,
    readonly purpose: Purpose,
    /** In the order in which they are carried. */
    private readonly wanted: readonly Wanted[],
  ) {
    this.#direction =
      purpose.kind === 'redo' || purpose.kind === 'undo-rewind' ? 'forward' : 'back';
  }

  get storeId(): string {
    return this.shares()[0]?.changeSet.storeId ?? '';
  }

  /** False if it is plain, without a look at the folder, that no file is concerned. */
  get concernsFiles(): boolean {
    const open = new Set(this.parts.changeSets.unclosed().map(({ id }) => id));
    return this.shares().some((share) => open.has(share.changeSet.id) || this.#hasWork(share));
  }

  /** The wanted change sets that are still stored. One plan draws on one store, which is the first one's. */
  shares(): Share[] {
    const { changeSets, stores, folders } = this.parts;
    const { sessionId } = this;
    const hostId = folders.of(folders.ownerFor(sessionId, this.purpose.kind))?.host.id;
    const shares = this.wanted.flatMap(({ id, ...share }) => {
      const changeSet = id && changeSets.find({ sessionId, id });
      return changeSet && stores.find(changeSet.storeId)?.hostId === hostId
        ? { ...share, changeSet }
        : [];
    });
    return shares.filter(({ changeSet }) => changeSet.storeId === shares[0]?.changeSet.storeId);
  }

  async select({ store, folder: { cwd } }: Scene): Promise<Selection> {
    const direction = this.#direction;
    // A turn with no file left to undo may have staged what another turn wrote.
    const shares = this.shares().map((share) =>
      this.#hasWork(share) ? share : { ...share, changeSet: { ...share.changeSet, folders: [] } },
    );
    if (direction === 'forward') return { shares, direction };
    // A command's change to an ignored file, such as a key that it made in `.env`, is seldom meant to go.
    const paths = shares
      .flatMap((share) => entriesOf(share, direction))
      .flatMap(({ entry }) =>
        entry.isNamedByEdit || isOutside(cwd, entry.path) ? [] : entry.path,
      );
    return { shares, direction, ignored: await store.folder(cwd).ignored([...new Set(paths)]) };
  }

  #hasWork(share: Share): boolean {
    const canAbort = this.#direction === 'back' && !!openOperationIn(share.changeSet);
    return canAbort || entriesOf(share, this.#direction).length > 0;
  }
}
