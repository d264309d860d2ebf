// Works out what undoing or redoing change sets would do to a folder, and which files are ticked by default.
// A file is ticked only if every change that it would lose is certainly the turn's. A conflict is
// resolved only by the user, and a write that has no dialog leaves a file with a conflict alone.
import type { NamedFile, PlannedFile } from '#contract/changes';
import { describeConflicts, type Resolutions } from '#contract/conflicts';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { sha256 } from '../base/sha256';
import { versionIdsOf, type ChangeSet, type ChangeEntry } from '../checkpoints/change-sets';
import { isSameVersion, type Checkpoint } from '../checkpoints/checkpoint';
import type { OpenStore } from '../checkpoints/store/open-store';
import type { UndoPlan } from '../checkpoints/unfinished-undos';
import type { RepositorySnapshot } from '../git/snapshot';
import type { HostFolder } from '../hosts/host';
import { currentVersions } from './current-versions';
import {
  planFile,
  type Direction,
  type FilePlan,
  type PlacedEntry,
  type Resolving,
} from './file-plan';
import { GitPlan } from './git-plan';
import { PathObstacles, type WantedFolders } from './path-obstacles';

/** The folder that is about to be written, with the checkpoint that was just taken of it. */
export interface Destination {
  readonly store: OpenStore;
  readonly folder: HostFolder;
  readonly now: Checkpoint;
  readonly repositories: () => Promise<RepositorySnapshot[]>;
}

/** The part of one change set that a write includes. */
export interface ChangeSetSlice {
  readonly changeSet: ChangeSet;
  /** Selects entries. Entries that are already in the wanted state, undone or not, are skipped regardless. */
  readonly wants?: (entry: ChangeEntry) => boolean;
  /** Leaves the change set's effects on git's state, such as staged files, as they are. */
  readonly isFilesOnly?: boolean;
}

/** A `ChangeSetSlice` whose change set has not been loaded yet. */
export interface WantedSlice extends Omit<ChangeSetSlice, 'changeSet'> {
  readonly id: string | null;
}

export interface Selection {
  /** In the order in which they are applied. */
  readonly slices: readonly ChangeSetSlice[];
  readonly direction: Direction;
  /** The paths that start out unticked because git ignores them. */
  readonly ignored?: ReadonlySet<string>;
  /** Other paths that start out unticked, each with the reason. */
  readonly warnings?: ReadonlyMap<string, string>;
}

/** The user's choices in the dialog. `shown` is missing if the write had no dialog. */
export interface Ticks {
  readonly shown?: readonly string[];
  readonly skipped: readonly string[];
  readonly forced: readonly string[];
  readonly resolutions?: Resolutions;
  /** The user chose not to abort an unfinished git operation, so the operation's files are not undone. */
  readonly keepsOperation?: boolean;
}

export const defaultTicks: Ticks = { skipped: [], forced: [] };

interface ProposedFile {
  /** The plan for the entries that are certainly the turn's, or for all entries if none is certain. */
  readonly plan: FilePlan;
  /** The plan for all entries. It is set only if the file has both certain and uncertain entries. */
  readonly withRest?: FilePlan;
  /** Why some of the file's entries may not be the turn's. */
  readonly doubt: string | undefined;
  readonly warning: string | undefined;
  readonly isFromOperation: boolean;
  readonly renamedFrom: string | undefined;
  obstacle?: string;
}

/** One checkbox in the dialog: a single file, or both halves of a rename with the new path first. */
type Row = readonly [ProposedFile, ...ProposedFile[]];

export function entriesOf(
  { changeSet, wants = () => true }: ChangeSetSlice,
  direction: Direction,
): PlacedEntry[] {
  const entries = changeSet.entries.flatMap((entry, index) =>
    entry.isUndone === (direction === 'forward') && wants(entry)
      ? { changeSetId: changeSet.id, index, entry }
      : [],
  );
  return direction === 'back' ? entries.reverse() : entries;
}

export class Proposal {
  private constructor(
    private readonly rows: readonly Row[],
    private readonly folders: WantedFolders,
    private readonly obstacles: PathObstacles,
    readonly git: GitPlan,
  ) {}

  static async of(
    { store, folder, now, repositories }: Destination,
    selection: Selection,
    resolving: Resolving,
  ): Promise<Proposal> {
    const { slices, direction } = selection;
    const placed = slices.flatMap((slice) => entriesOf(slice, direction));
    const entries = placed.map(({ entry }) => entry);
    const folders = new Map(
      slices.flatMap(({ changeSet }) =>
        changeSet.folders.map(({ path, isMade, mode }) => {
          return [path, { isWanted: isMade === (direction === 'forward'), mode }] as const;
        }),
      ),
    );
    const [current, held, snapshots, obstacles] = await Promise.all([
      currentVersions(store.objects, folder.cwd, now, entries),
      store.objects.sizes(versionIdsOf(entries)),
      repositories(),
      PathObstacles.of(folder, [...entries.map(({ path }) => path), ...folders.keys()]),
    ]);
    const withGit = slices.flatMap(({ changeSet, isFilesOnly }) => (isFilesOnly ? [] : changeSet));
    const git = new GitPlan(withGit, snapshots, direction);

    const files = new Map<string, ProposedFile>();
    for (const [path, all] of Map.groupBy(placed, ({ entry }) => entry.path)) {
      const isLost = versionIdsOf(all.map(({ entry }) => entry)).some((id) => !held.has(id));
      const plan = (some: readonly PlacedEntry[]): Promise<FilePlan> =>
        planFile(
          store.objects,
          { path, was: current.get(path) ?? null },
          isLost ? [] : some,
          direction,
          resolving,
        );
      const file = await proposeFile(all, selection, git, plan);
      files.set(path, isLost ? { ...file, obstacle: 'Its stored version is damaged' } : file);
    }
    const goes = (path: string): boolean => files.get(path)?.plan.becomes === null;
    for (const file of files.values()) {
      const { plan } = file;
      const furthest = plan.conflicts.length > 0 ? { ...plan, becomes: plan.atMost } : plan;
      file.obstacle ??= obstacles.obstacleTo(furthest, current, goes);
    }
    return new Proposal(rowsOf(files), folders, obstacles, git);
  }

  /** The rows of the dialog. Files with a caution or a conflict come first. */
  get files(): PlannedFile[] {
    const isPlain = ({ caution, conflicts }: PlannedFile): number => Number(!caution && !conflicts);
    return this.rows
      .map(describe)
      .sort((a, b) => isPlain(a) - isPlain(b) || (a.path < b.path ? -1 : 1));
  }

  /** Notes for the user about git state that the write affects or leaves. */
  get notes(): string[] {
    return this.git.notesOn(new Set(this.rows.flat().map(({ plan }) => plan.path)));
  }

  /**
   * Turns the user's choices into a plan. A file with a caution is included only if the user ticked it, and
   * it has not changed since.
   */
  choose(ticks: Ticks): Omit<UndoPlan, 'sessionId' | 'storeId' | 'purpose'> {
    const shown = ticks.shown && new Set(ticks.shown);
    if (shown && this.rows.some(([{ plan }]) => !shown.has(plan.path))) {
      throw new Refused(
        'conflict',
        'More files have changed since the list was shown. Look at it again.',
      );
    }
    this.#checkResolutions(ticks.resolutions ?? {});
    const [skipped, forced] = [new Set(ticks.skipped), new Set(ticks.forced)];
    const chosen: FilePlan[] = [];
    const [leftAlone, partlyKept]: [NamedFile[], NamedFile[]] = [[], []];
    for (const row of this.rows) {
      const {
        path,
        caution,
        isBlocked,
        token,
        rest,
        isFromOperation,
        conflicts = [],
      } = describe(row);
      const isHeldBack = isFromOperation && ticks.keepsOperation;
      const takesRest = !!rest && forced.has(rest.token);
      const isTicked = takesRest || (caution ? forced.has(token) : !skipped.has(path));
      const isOpen = conflicts.some(({ key }) => !ticks.resolutions?.[key]);
      const isWanted = isTicked && !isBlocked && !isHeldBack;
      if (isWanted && isOpen && shown) {
        throw new Refused(
          'conflict',
          `${path} has a conflict that was not shown yet. Look at it again.`,
        );
      }
      const plans = row.map(({ plan, withRest }) => (takesRest && withRest) || plan);
      const keepsMine = conflicts.length > 0 && plans.every(({ updates }) => updates.length === 0);
      if (isWanted && !isOpen && !keepsMine) {
        chosen.push(...plans);
        const kept = conflicts.filter(({ key }) => ticks.resolutions?.[key] === 'mine');
        if (kept.length > 0) {
          partlyKept.push({
            path,
            reason: `${describeConflicts(kept)}: only those lines were left alone`,
          });
        }
      } else {
        const why = isWanted ? describeConflicts(conflicts) : (caution ?? 'Not ticked');
        const reason = isHeldBack ? `The ${this.git.operation} was not aborted` : why;
        leftAlone.push(...row.map(({ plan }) => ({ path: plan.path, reason })));
      }
    }

    const steps = chosen.map(({ path, was, becomes }) => ({ path, was, becomes }));
    return {
      steps,
      ...this.obstacles.folderSteps(steps, leftAlone, this.folders),
      git: this.git.steps(new Set(steps.map(({ path }) => path)), !ticks.keepsOperation),
      updates: chosen.flatMap(({ updates }) => updates),
      leftAlone: [...leftAlone, ...partlyKept].sort((a, b) => (a.path < b.path ? -1 : 1)),
    };
  }

  /**
   * In a rewind, resolving one conflict can make a later conflict on the same lines disappear, and
   * "theirs" is then written there. Refuse if the user had chosen or typed something else for that
   * later conflict.
   */
  #checkResolutions(resolutions: Resolutions): void {
    const keys = new Set(
      this.rows.flat().flatMap(({ plan }) => plan.conflicts.map(({ key }) => key)),
    );
    if (Object.entries(resolutions).every(([key, one]) => one === 'theirs' || keys.has(key))) {
      return;
    }
    throw new Refused(
      'conflict',
      'The conflicts have changed, so nothing was written. Look at them again.',
    );
  }
}

async function proposeFile(
  all: readonly PlacedEntry[],
  { direction, ignored, warnings }: Selection,
  git: GitPlan,
  plan: (entries: readonly PlacedEntry[]) => Promise<FilePlan>,
): Promise<ProposedFile> {
  // A redo restores exactly what the user chose to undo, so none of its entries is uncertain.
  const doubtAbout = ({ changeSetId, entry }: PlacedEntry): string | undefined => {
    if (direction === 'forward') return undefined;
    if (entry.isOthers) return 'Changed by others during the turn';
    return git.doubtAbout(changeSetId, entry) ?? entry.doubt;
  };
  const certain = all.filter((placed) => !doubtAbout(placed));
  const isMixed = certain.length > 0 && certain.length < all.length;
  const main = await plan(isMixed ? certain : all);

  const entries = all.map(({ entry }) => entry);
  const hasOverwritten = direction === 'back' && entries.some((entry) => entry.hasOverwritten);
  const isIgnored = ignored?.has(main.path) && (main.was !== null || direction === 'forward');
  const overwritten = hasOverwritten
    ? 'This file was overwritten by an earlier undo or redo, so the change includes other edits'
    : undefined;
  return {
    plan: main,
    withRest: isMixed ? await plan(all) : undefined,
    doubt: all.map(doubtAbout).find(Boolean),
    warning: overwritten ?? (isIgnored ? 'Ignored by git' : warnings?.get(main.path)),
    isFromOperation: all.some(
      ({ changeSetId, entry }) => entry.isFromOperation && git.canAbort(changeSetId),
    ),
    renamedFrom: entries.find(({ renamedFrom }) => renamedFrom)?.renamedFrom,
  };
}

function rowsOf(files: ReadonlyMap<string, ProposedFile>): Row[] {
  const rows = new Map([...files].map(([path, file]): [string, Row] => [path, [file]]));
  for (const [path, file] of files) {
    const source = file.renamedFrom !== undefined && files.get(file.renamedFrom);
    if (!source || rows.get(path)?.length !== 1 || rows.get(source.plan.path)?.length !== 1) {
      continue;
    }
    // If either half of a rename has a problem, each half gets its own checkbox.
    const isPlain = [file, source].every(
      (one) => one.plan.conflicts.length === 0 && !one.obstacle && !one.withRest,
    );
    if (!isPlain) continue;
    rows.set(path, [file, source]);
    rows.delete(source.plan.path);
  }
  return [...rows.values()];
}

function describe(row: Row): PlannedFile {
  const [{ plan, withRest, doubt, obstacle }, source] = row;
  const plans = row.map((file) => file.plan);
  const action = source && actionOf(plan) !== 'none' ? 'rename' : actionOf(source?.plan ?? plan);
  const uncertain = row.find((file) => file.doubt && !file.withRest)?.doubt;
  const warning = row.find((file) => file.warning)?.warning;
  const risk = obstacle ?? (action === 'none' ? undefined : warning);
  const hasRest =
    withRest && doubt && !obstacle && plan.conflicts.length + withRest.conflicts.length === 0;
  return {
    path: plan.path,
    oldPath: source?.plan.path,
    action,
    caution: risk ?? (action === 'none' ? null : (uncertain ?? null)),
    conflicts: plan.conflicts.length > 0 && !obstacle ? plan.conflicts : undefined,
    isBlocked: obstacle !== undefined,
    token: tokenOf(plans),
    // Ticking a group must never overwrite anything, so a file with a warning is in no group.
    group: risk || action === 'none' ? undefined : uncertain,
    rest: hasRest
      ? { group: doubt, action: actionOf(withRest), token: tokenOf([withRest, plan]) }
      : undefined,
    isFromOperation: row.some((file) => file.isFromOperation),
  };
}

function actionOf({ was, becomes, conflicts, hasMerged }: FilePlan): PlannedFile['action'] {
  if (conflicts.length > 0) return 'resolve';
  if (isSameVersion(was, becomes)) return 'none';
  if (!becomes) return 'delete';
  return hasMerged ? 'merge' : 'restore';
}

function tokenOf(plans: readonly FilePlan[]): string {
  return sha256(plans.map(({ identity }) => identity).join());
}

export function tickedIn({ skipped, ...request }: Payload<'applyUndo'>): Ticks {
  if (skipped === 'all') throw new Refused('invalid', 'No file is ticked.');
  return { ...request, skipped };
}
