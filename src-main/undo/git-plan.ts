// Plans the git side of an undo: which index entries to restore, which unfinished operation (such as a merge)
// to abort, and what to tell the user about git state that the undo does not change.
import { isDeepStrictEqual } from 'node:util';
import type { ChangeSet, ChangeEntry, RepositoryChange } from '../checkpoints/change-sets';
import type { GitStep } from '../checkpoints/unfinished-undos';
import { inFolder, type RepositorySnapshot } from '../git/snapshot';
import type { Direction } from './file-plan';
import { doubts } from './tracking/attribution';

const namedPaths = 3;

interface Part {
  readonly changeSetId: string;
  readonly change: RepositoryChange;
  /** The repository's current state. Undefined if the repository is gone. */
  readonly now: RepositorySnapshot | undefined;
  /** The git operation that the turn started is still stopped where the turn left it. */
  readonly canAbort: boolean;
  /** The files that came from a stash that has since been dropped. */
  readonly unstashed: ReadonlySet<string>;
}

export class GitPlan {
  readonly #parts: readonly Part[];

  constructor(
    changeSets: readonly ChangeSet[],
    private readonly snapshots: readonly RepositorySnapshot[],
    private readonly direction: Direction,
  ) {
    this.#parts = changeSets.flatMap(({ id: changeSetId, repositories = [] }) =>
      repositories.map((change) => {
        const { place, operation, applied = [] } = change;
        const now = snapshots.find((one) => one.place === place);
        const isOpen = !!operation && !operation.isAborted && now?.operation?.id === operation.id;
        const canAbort = direction === 'back' && isOpen && !operation.reachesOutside;
        const gone = applied.filter(({ id }) => !now?.stash.includes(id));
        const unstashed = new Set(gone.flatMap(({ paths }) => paths));
        return { changeSetId, change, now, canAbort, unstashed };
      }),
    );
  }

  /** The name of the git operation that the undo can abort, such as `merge`. */
  get operation(): string | null {
    return this.#parts.find(({ canAbort }) => canAbort)?.change.operation?.name ?? null;
  }

  /** Returns the notes about git's state that the dialog shows before these files are written. */
  notesOn(paths: ReadonlySet<string>): string[] {
    const changes = this.#parts.map(({ change }) => change);
    const aborted = changes.find(({ operation }) => operation?.isAborted)?.operation;
    if (this.direction === 'forward') {
      return aborted ? [`The ${aborted.name} stays aborted. Only its files come back.`] : [];
    }
    const steps = this.steps(paths, true);
    const aborts = steps.filter(({ abort }) => abort);
    const ongoing = this.snapshots.find(
      ({ place, operation }) => operation && !aborts.some((step) => step.place === place),
    )?.operation;
    const staged = this.#stayingStaged(paths, steps);
    const names =
      staged.length > namedPaths ? `${staged.length} of these files` : staged.join(', ');

    return [
      this.#parts.some(
        ({ canAbort, change }) => change.hasHeadMoved && !(canAbort && change.operation?.start),
      ) && 'HEAD moved during the turn. Commits are not undone, only files.',
      !!ongoing &&
        `A ${ongoing.name} is in progress in git, and Undo will not end it. To end it, run git ${ongoing.name} --abort.`,
      steps.length > aborts.length &&
        'For the files that you undo, what the turn staged in git is undone too.',
      staged.length > 0 && `Git’s index keeps its staged version of ${names}.`,
      changes.some(({ hasStashed }) => hasStashed) && 'The stash that the turn made stays in git.',
      aborts.some(({ abort }) => abort?.autostash) &&
        'The uncommitted work that git stashed automatically is kept as a new stash.',
    ].filter((note) => note !== false);
  }

  canAbort(changeSetId: string): boolean {
    return this.#parts.some((part) => part.changeSetId === changeSetId && part.canAbort);
  }

  /** Returns a reason, based on git's current state, to leave an entry unticked by default. */
  doubtAbout(changeSetId: string, { path, isFromOperation }: ChangeEntry): string | undefined {
    const parts = this.#parts.filter((part) => part.changeSetId === changeSetId);
    if (parts.some(({ unstashed }) => unstashed.has(path))) return doubts.fromStash;
    const operation = parts
      .flatMap(({ change, canAbort }) => (!canAbort && change.operation) || [])
      .find(({ isAborted }) => !isAborted);
    if (!operation || !isFromOperation) return undefined;
    return operation.reachesOutside
      ? `Came from a ${operation.name} that also changed files outside this folder`
      : `Came from a ${operation.name} that has moved on since the turn`;
  }

  steps(written: ReadonlySet<string>, aborts: boolean): GitStep[] {
    const isBack = this.direction === 'back';
    return this.#parts.flatMap(({ changeSetId, change, canAbort }) => {
      const { place, head, operation } = change;
      const abort = canAbort && aborts ? operation : undefined;
      const index = change.index
        .filter(({ path }) => abort ?? (!operation && written.has(inFolder(change, path) ?? '')))
        .map(({ path, before, after }) =>
          isBack ? { path, was: after, becomes: before } : { path, was: before, becomes: after },
        );
      return abort || index.length > 0 ? { changeSetId, place, head, index, abort } : [];
    });
  }

  /** Lists the undone files that someone else staged. A commit would still include their changes. */
  #stayingStaged(paths: ReadonlySet<string>, steps: readonly GitStep[]): string[] {
    return this.snapshots.flatMap((now) => {
      const changes = steps.flatMap(({ place, index }) => (place === now.place ? index : []));
      const byPath = Map.groupBy(changes, ({ path }) => path);
      return now.staged.flatMap(({ path, entries }) => {
        const place = inFolder(now, path) ?? '';
        const isPutBack = byPath.get(path)?.some(({ was }) => isDeepStrictEqual(was, entries));
        return paths.has(place) && !isPutBack && !now.operation ? place : [];
      });
    });
  }
}
