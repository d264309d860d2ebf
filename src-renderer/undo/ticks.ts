import type { PlannedFile } from '#contract/changes';
import type { Conflict } from '#contract/conflicts';
import type { Payload } from '#contract/requests';

/** Whether none, some or all of what a checkbox stands for is ticked. */
export type TickState = boolean | 'some';

export function stateOf(ticks: readonly boolean[]): TickState {
  if (!ticks.includes(true)) return false;
  return ticks.includes(false) ? 'some' : true;
}

/** The heading under which a file's uncertain changes are listed. */
export function groupOf({ group, rest }: PlannedFile): string | undefined {
  return group ?? rest?.group;
}

/**
 * The checkboxes of an Undo dialog, stored as differences from the defaults. Ticking a file that has a
 * caution stores its token, so the tick lapses if the file changes.
 */
export class Ticks {
  constructor(
    private readonly skipped: ReadonlySet<string> = new Set(),
    private readonly forced: ReadonlySet<string> = new Set(),
    /** The turn's git operation, such as a merge, is not aborted, so its files cannot be ticked. */
    readonly keepsOperation = false,
  ) {}

  canTick({ isBlocked, isFromOperation }: PlannedFile): boolean {
    return !isBlocked && !(isFromOperation && this.keepsOperation);
  }

  has(file: PlannedFile): boolean {
    const { path, caution, token } = file;
    const isChosen = caution ? this.forced.has(token) : !this.skipped.has(path);
    return this.canTick(file) && (isChosen || this.hasRest(file));
  }

  /** Whether the uncertain changes are ticked too, in a file that also has the turn's own. */
  hasRest(file: PlannedFile): boolean {
    return this.canTick(file) && !!file.rest && this.forced.has(file.rest.token);
  }

  hasWhole(file: PlannedFile): boolean {
    return file.rest ? this.hasRest(file) : this.has(file);
  }

  /** Ticks or unticks files. Ticking does not include a file's additional uncertain changes (`rest`). */
  withFiles(files: readonly PlannedFile[], isTicked: boolean): Ticks {
    const paths = files.map(({ path }) => path);
    const tokens = files.flatMap(({ caution, token }) => (caution ? token : []));
    const ticks = new Ticks(
      withAll(this.skipped, paths, !isTicked),
      withAll(this.forced, tokens, isTicked),
      this.keepsOperation,
    );
    return isTicked ? ticks : ticks.#withRests(files, false);
  }

  withWholeFiles(files: readonly PlannedFile[], isTicked: boolean): Ticks {
    return this.withFiles(files, isTicked).#withRests(files, isTicked);
  }

  /** Ticks the uncertain changes of these files. The turn's own changes in them stay as they are. */
  withUncertain(files: readonly PlannedFile[], isTicked: boolean): Ticks {
    const whollyUncertain = files.filter(({ rest }) => !rest);
    return this.withFiles(whollyUncertain, isTicked).#withRests(files, isTicked);
  }

  keepingOperation(keepsOperation: boolean): Ticks {
    return new Ticks(this.skipped, this.forced, keepsOperation);
  }

  /** The conflicts that the user has to resolve before the ticked files can be written. */
  conflictsIn(files: readonly PlannedFile[]): Conflict[] {
    return files.flatMap((file) => (this.has(file) && file.conflicts) || []);
  }

  asRequest(files: readonly PlannedFile[]): Omit<Payload<'applyUndo'>, 'sessionId' | 'target'> {
    return {
      shown: files.map(({ path }) => path),
      skipped: files.flatMap((file) => (this.has(file) ? [] : file.path)),
      forced: [...this.forced],
      keepsOperation: this.keepsOperation,
    };
  }

  #withRests(files: readonly PlannedFile[], isTicked: boolean): Ticks {
    const tokens = files.flatMap(({ rest }) => rest?.token ?? []);
    return new Ticks(this.skipped, withAll(this.forced, tokens, isTicked), this.keepsOperation);
  }
}

/** Returns a copy of the set, with the members added or removed. */
export function withAll(
  set: ReadonlySet<string>,
  members: readonly string[],
  isMember: boolean,
): Set<string> {
  return isMember ? set.union(new Set(members)) : set.difference(new Set(members));
}
